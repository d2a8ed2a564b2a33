/* Messages between our own processes, over a socket of the type SOCK_SEQPACKET. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define MESSAGE_FDS 5

typedef struct {
    int request;
    GVariant *arguments;
    int fds[MESSAGE_FDS];
    guint fd_count;
} Message;

bool channel_send(int socket, const Message *message);
bool channel_receive(int socket, Message *message); /* false at the end of the stream */
void message_clear(Message *message);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Message, message_clear)
