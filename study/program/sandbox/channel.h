/* Messages between fpmap and its guardian, over a pair of sockets. */
#ifndef STUDY_PROGRAM_SANDBOX_CHANNEL_H
#define STUDY_PROGRAM_SANDBOX_CHANNEL_H

#include "core/fault.h"

typedef enum {
    /* To the guardian. */
    MESSAGE_RUN,   /* RUN_FORMAT, with the program's three standard streams */
    MESSAGE_STOP,  /* "i", the signal to try first */
    MESSAGE_CLOSE, /* "()" */

    /* From it. */
    MESSAGE_STARTED, /* "()" */
    MESSAGE_ENDED,   /* ENDED_FORMAT */
    MESSAGE_CLOSED,  /* "()" */
    MESSAGE_FAILED,  /* FAILED_FORMAT, in place of any of those */
} MessageKind;

/* Command, environment, files to copy, exempt folders, directory, the run's folder, is_kept. */
#define RUN_FORMAT "(^aay^aay^aay^aay^ay^ayb)"

/* Wait status, whether it was stopped, seconds, the copies, and what was not undone; "" is none. */
#define ENDED_FORMAT "(ibd^aay^ay)"

/* A Fault and its message. */
#define FAILED_FORMAT "(i^ay)"

enum {
    STREAM_COUNT = 3
};

/* Takes over `body`, which may be NULL, as may `streams`. False if the other end has gone. */
bool channel_send(int channel, MessageKind kind, GVariant *body, const int *streams);

/* Waits for a message, and returns its body, or NULL if the other end has gone. */
GVariant *channel_receive(int channel, MessageKind *kind, int *streams);

bool channel_has_message(int channel);

#endif
