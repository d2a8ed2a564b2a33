#include "collector/workload/target.h"

#include "collector/process/files.h"
#include "collector/server/server.h"
#include "collector/workload/driver/driver_messages.h"

#include <sys/socket.h>

PGconn *target_connect(const WorkloadTarget *target, GError **error)
{
    return target->server ? server_connect_client(target->server, error)
                          : conninfo_connect(target->conninfo, DATABASE_NAME, "", error);
}

/* Each answer has a socket of its own, since several threads may wait for one. */
static GString *ask_main_process(int main_socket, const char *command, GError **error)
{
    int ends[2];
    if (!socket_pair(SOCK_SEQPACKET, ends, error))
        return NULL;
    g_auto(Descriptor) ours = ends[0];
    driver_message_send(main_socket, DRIVER_SHELL, g_variant_new_bytestring(command), ends[1]);
    descriptor_close(&ends[1]);
    g_auto(Message) answer = {0};
    if (!driver_message_receive(ours, &answer)) {
        fail_interrupted(error);
        return NULL;
    }
    g_autoptr(GVariant) output = driver_answer_read(&answer, error);
    return output ? g_string_new(g_variant_get_bytestring(output)) : NULL;
}

GString *target_run_shell(const WorkloadTarget *target, const char *command, GError **error)
{
    return target->server ? shell_run(target->guardian, target->server, target->workload->directory,
                                      command, error)
                          : ask_main_process(target->main_socket, command, error);
}
