#include "tests/support/support.h"

#include "collector/probes/placement.h"

#include <hwloc.h>
#include <unistd.h>

#define TWO_SOCKETS "package:2 numa:1 core:8 pu:2" /* siblings are neighbours: 0-1, 2-3 */

static void assert_placed(PlacementRequest request, const char *expected)
{
    g_autoptr(GError) error = NULL;
    Placement placement;
    placement_choose(&request, &placement, &error);
    assert_ok(error);
    g_autofree char *server = cpu_list_text(&placement.server);
    g_autofree char *client = cpu_list_text(&placement.client);
    g_autofree char *spare = cpu_list_text(&placement.spare);
    g_autofree char *text = g_strdup_printf("server %s client %s spare %s threads %d", server,
                                            client, spare, placement.threads);
    assert_string_equal(text, expected);
}

TEST(small_machines_share)
{
    assert_placed((PlacementRequest){.clients = 4, .topology = "core:1 pu:1"},
                  "server 0 client 0 spare 0 threads 1");
    assert_placed((PlacementRequest){.clients = 2, .topology = "core:2 pu:1"},
                  "server 1 client 1 spare 0 threads 1");
    assert_placed((PlacementRequest){.clients = 2, .topology = "core:1 pu:2"},
                  "server 1 client 1 spare 0 threads 1");
    assert_placed((PlacementRequest){.clients = 8, .topology = "core:3 pu:1"},
                  "server 1-2 client 1-2 spare 0 threads 1");
    assert_placed((PlacementRequest){.clients = 8, .topology = "core:4 pu:1"},
                  "server 1-2 client 3 spare 0 threads 1");
}

TEST(large_machines_keep_to_whole_cores_and_one_node)
{
    assert_placed((PlacementRequest){.clients = 1, .threads = 4, .topology = TWO_SOCKETS},
                  "server 16 client 16 spare 0-1 threads 1");
    assert_placed((PlacementRequest){.clients = 4, .topology = TWO_SOCKETS},
                  "server 16,18,20,22 client 24 spare 0-1 threads 1");
    assert_placed((PlacementRequest){.clients = 1000, .topology = TWO_SOCKETS},
                  "server 2-9,16-31 client 10,12,14 spare 0-1 threads 3");
    assert_placed((PlacementRequest){.clients = 2, .topology = TWO_SOCKETS, .allowed = "5-11"},
                  "server 6,8 client 10 spare 5 threads 1");
}

/* A synthetic machine has only one kind of core, so this one reaches hwloc as a file. */
TEST(the_faster_cores_of_a_hybrid_cpu_are_taken_first)
{
    hwloc_topology_t topology;
    hwloc_topology_init(&topology);
    hwloc_topology_set_synthetic(topology, "core:8 pu:1");
    hwloc_topology_load(topology);
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
    for (int kind = 0; kind < 2; kind++) {
        hwloc_bitmap_list_sscanf(cpus, kind ? "4-7" : "0-3");
        assert_int_equal(hwloc_cpukinds_register(topology, cpus, kind, 0, NULL, 0), 0);
    }
    g_autofree char *path = NULL;
    close(g_file_open_tmp(NULL, &path, NULL));
    hwloc_topology_export_xml(topology, path, 0);
    hwloc_bitmap_free(cpus);
    hwloc_topology_destroy(topology);

    g_setenv("HWLOC_XMLFILE", path, TRUE);
    assert_placed((PlacementRequest){.clients = 3, .allowed = "0-7"},
                  "server 4-6 client 7 spare 0 threads 1");
    g_unsetenv("HWLOC_XMLFILE");
    unlink(path);
}

TEST(workers_and_commands_get_more_and_all_of_a_small_machine)
{
    assert_placed((PlacementRequest){.clients = 1, .workers = 11, .topology = "core:2 pu:1"},
                  "server 0-1 client 0-1 spare 0-1 threads 1");
    assert_placed((PlacementRequest){.clients = 2, .workers = 11, .topology = "core:4 pu:1"},
                  "server 0-3 client 0-3 spare 0-3 threads 1");
    assert_placed((PlacementRequest){.clients = 2, .workers = 2, .topology = TWO_SOCKETS},
                  "server 16,18,20,22 client 24 spare 0-1 threads 1");
    assert_placed((PlacementRequest){.clients = 1, .has_command = true, .topology = TWO_SOCKETS},
                  "server 2-31 client 2-31 spare 0-1 threads 1");
    assert_placed(
        (PlacementRequest){
            .clients = 1, .has_command = true, .client_cpus = "0", .topology = "core:3 pu:1"},
        "server 1-2 client 0 spare 0 threads 1");
    assert_placed(
        (PlacementRequest){
            .clients = 1, .workers = 11, .server_cpus = "1", .topology = "core:2 pu:1"},
        "server 1 client 1 spare 0 threads 1");
}

TEST(the_users_lists_are_kept)
{
    assert_placed((PlacementRequest){.clients = 4, .server_cpus = "17,18", .topology = TWO_SOCKETS},
                  "server 17-18 client 20 spare 0-1 threads 1");
    assert_placed((PlacementRequest){.clients = 2, .client_cpus = "0", .topology = TWO_SOCKETS},
                  "server 4,6 client 0 spare 2-3 threads 1");
    assert_placed((PlacementRequest){.clients = 2, .client_cpus = "0", .topology = "core:2 pu:1"},
                  "server 1 client 0 spare 0 threads 1");
    assert_placed((PlacementRequest){.clients = 2, .server_cpus = "0-1", .topology = "core:2 pu:1"},
                  "server 0-1 client 0-1 spare 0-1 threads 1");
}

TEST(another_runs_cpus_are_avoided_if_as_many_are_free)
{
    cpu_set_t theirs;
    CPU_ZERO(&theirs);
    CPU_SET(0, &theirs);
    CPU_SET(1, &theirs);
    assert_placed((PlacementRequest){.clients = 1, .topology = "core:4 pu:1", .avoided = &theirs},
                  "server 3 client 3 spare 2 threads 1");
    assert_placed((PlacementRequest){.clients = 1, .topology = "core:3 pu:1", .avoided = &theirs},
                  "server 1 client 1 spare 0 threads 1");
    assert_placed((PlacementRequest){.clients = 1, .topology = "core:2 pu:1", .avoided = &theirs},
                  "server 1 client 1 spare 0 threads 1");
    assert_placed(
        (PlacementRequest){
            .clients = 1, .server_cpus = "1", .topology = "core:8 pu:1", .avoided = &theirs},
        "server 1 client 1 spare 0 threads 1");
}

TEST(bad_lists_are_refused)
{
    const char *const lists[] = {"", "1,", "3-2", "-1", "1-", "x", "1 2", "99999999999", "8", "0"};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_autoptr(GError) error = NULL;
        Placement placement;
        PlacementRequest request = {
            .clients = 1, .server_cpus = lists[i], .topology = TWO_SOCKETS, .allowed = "1-7"};
        assert_false(placement_choose(&request, &placement, &error));
        assert_true(error_is(error, ERROR_USAGE));
    }
}

static void assert_within(const cpu_set_t *cpus, const cpu_set_t *allowed)
{
    cpu_set_t both;
    CPU_AND(&both, cpus, allowed);
    assert_true(CPU_COUNT(cpus) > 0 && CPU_EQUAL(&both, cpus));
}

TEST(the_rules_hold_in_any_cpuset)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 500; trial++) {
        cpu_set_t allowed;
        CPU_ZERO(&allowed);
        for (int i = g_rand_int_range(random, 1, 50); i > 0; i--)
            CPU_SET(g_rand_int_range(random, 0, 32), &allowed);
        g_autofree char *list = cpu_list_text(&allowed);
        PlacementRequest request = {.clients = g_rand_int_range(random, 1, 40),
                                    .threads = g_rand_int_range(random, 0, 3) * 5,
                                    .topology = TWO_SOCKETS,
                                    .allowed = list};
        Placement placement;
        assert_true(placement_choose(&request, &placement, NULL));
        assert_within(&placement.server, &allowed);
        assert_within(&placement.client, &allowed);
        assert_within(&placement.spare, &allowed);
        assert_between(placement.threads, 1, request.clients);
        assert_between(CPU_COUNT(&placement.server), 1, request.clients);
        if (CPU_EQUAL(&placement.server, &placement.client))
            continue;
        for (int cpu = 0; cpu < 32; cpu++)
            if (CPU_ISSET(cpu, &placement.client) || CPU_ISSET(cpu, &placement.spare))
                assert_false(CPU_ISSET(cpu, &placement.server) ||
                             CPU_ISSET(cpu ^ 1, &placement.server));
    }
}

TEST(this_machine_is_within_our_affinity)
{
    cpu_set_t ours;
    sched_getaffinity(0, sizeof ours, &ours);
    Placement placement;
    assert_true(placement_choose(&(PlacementRequest){.clients = 2}, &placement, NULL));
    assert_within(&placement.server, &ours);
    assert_int_equal(CPU_EQUAL(&placement.server, &placement.spare), CPU_COUNT(&ours) == 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_machines_share),
        cmocka_unit_test(large_machines_keep_to_whole_cores_and_one_node),
        cmocka_unit_test(the_faster_cores_of_a_hybrid_cpu_are_taken_first),
        cmocka_unit_test(workers_and_commands_get_more_and_all_of_a_small_machine),
        cmocka_unit_test(the_users_lists_are_kept),
        cmocka_unit_test(another_runs_cpus_are_avoided_if_as_many_are_free),
        cmocka_unit_test(bad_lists_are_refused),
        cmocka_unit_test(the_rules_hold_in_any_cpuset),
        cmocka_unit_test(this_machine_is_within_our_affinity),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
