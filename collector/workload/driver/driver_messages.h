/*
 * What passes between the main process and a driver process. Both run the same program, so a struct
 * without pointers goes as its bytes. The pack functions return floating references.
 */
#pragma once

#include "collector/process/channel.h"
#include "model/observed/observations.h"
#include "model/spec.h"
#include "model/util/error.h"

/* Each request stands for a function of driver.h. DRIVER_DONE or DRIVER_FAILED answers it. */
typedef enum {
    DRIVER_NEW,     /* DRIVER_NEW_TYPE; the answer is the backends' pids */
    DRIVER_RUN,     /* a Slice; a SliceOutcome */
    DRIVER_EXECUTE, /* SQL; a SliceOutcome */
    DRIVER_REPORT,  /* nothing; a span */
    DRIVER_INSPECT, /* a Slice; the plans and an InspectionOutcome */
    DRIVER_FREE,
    DRIVER_SHELL, /* to the main process: a command, and a socket for the answer, its output */
    DRIVER_DONE,
    DRIVER_FAILED,
} DriverMessage;

/* The server's conninfo, the workload, the seed, lockstep, the threads and the seconds of a tick.
 */
#define DRIVER_NEW_TYPE "(^ayvtbid)"

/* The arguments may have any size. `fd` goes along unless it is negative. */
bool driver_message_send(int socket, DriverMessage kind, GVariant *arguments, int fd);
bool driver_message_receive(int socket, Message *message);

/* Sends the error if there is one, or else the result. The reader gets back whichever it was. */
void driver_answer_send(int socket, GVariant *result, const GError *error);
GVariant *driver_answer_read(const Message *answer, GError **error);

GVariant *struct_pack(const void *bytes, size_t size);
void struct_unpack(GVariant *packed, void *bytes, size_t size);

GVariant *dict_pack(const Dict *pairs);
void dict_unpack(GVariant *packed, Dict *into);

/* A packed Workload has only the members that a driver reads. */
GVariant *workload_pack(const Workload *workload);
Workload workload_unpack(Arena *arena, GVariant *packed);

/* A packed Span has its values and series. Unpacking adds them to those that `into` has. */
GVariant *span_pack(const Span *span);
void span_unpack(GVariant *packed, Span *into);
