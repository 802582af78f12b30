/*
 * What sandbox.so, inside a user's program, tells the guardian before a file is changed. Each
 * notice has a connection of its own to an abstract socket, and waits for the answer.
 */
#ifndef STUDY_PROGRAM_PRELOAD_NOTICE_H
#define STUDY_PROGRAM_PRELOAD_NOTICE_H

/* The socket's name. */
#define NOTICE_SOCKET_VARIABLE "FPMAP_SANDBOX"

/* Set if someone may be waiting at a terminal for the program's prompts. */
#define NOTICE_TERMINAL_VARIABLE "FPMAP_SANDBOX_TERMINAL"

/* ASan refuses to start behind a preloaded library unless it is told this. */
#define NOTICE_ASAN_OPTION "verify_asan_link_order=0"

typedef enum {
    NOTICE_CREATE,   /* does nothing if the path exists */
    NOTICE_CREATED,  /* after the fact, for a name that the C library chose */
    NOTICE_UPDATE,   /* may write to it, or create it */
    NOTICE_WRITE,    /* the same, and certainly writes */
    NOTICE_METADATA, /* its mode, owner or times */
    NOTICE_REMOVE,
    NOTICE_LINK, /* gives it another name, by which it could be written */
    NOTICE_RENAME,
    NOTICE_EXECUTE,
    NOTICE_LOADED, /* the library is in a new process; the path means nothing */
} NoticeKind;

/* Two strings follow for each path: a folder or nothing, and the rest. A rename has two paths. */
typedef struct {
    NoticeKind kind;
    int follows_link;
    unsigned rename_flags;
} Notice;

/* The answer is an int: one of these, or the errno that the call must fail with. */
enum {
    ANSWER_PROCEED = 0,
    ANSWER_DONE = -1, /* the guardian has made the call itself */
};

#endif
