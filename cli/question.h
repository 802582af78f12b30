/* The commands that answer one question on one device. */
#ifndef CLI_QUESTION_H
#define CLI_QUESTION_H

#include "cli/request.h"
#include "replay/live/log.h"
#include "replay/sink.h"
#include "study/execute.h"

typedef bool PlanQuestion(Plan *plan, const Request *request, const DeviceInfo *device,
                          GError **error);

/* Acts on the records, and fails if they do not meet what was asked. */
typedef bool Conclude(const Request *request, const Run *run, GError **error);

/*
 * It leaves a RUN only if it is given --out. The records have the command as their suite.
 * `conclude` may be NULL.
 */
bool question_answer(Request *request, const char *command, PlanQuestion *plan_question,
                     Conclude *conclude, GError **error);

/* Makes plans and carries them out, each in the light of the records so far. */
typedef bool Conduct(const Request *request, const Execution *execution, GError **error);

/* Reads what depends on the device, before any output is touched. */
typedef bool Prepare(const Request *request, const DeviceInfo *device, GError **error);

/* The same, for a search. What a failed record means is for `conclude` to say. */
bool question_answer_in_rounds(Request *request, const char *command, Prepare *prepare,
                               Conduct *conduct, Conclude *conclude, GError **error);

/* A user's program chooses its own device, so only a run of it tells which that is. */
DeviceInfo question_device_of(const RunLog *log);

/* As question_answer_in_rounds, for code that comes with its device. The Execution has no
 * toolchain. */
bool question_answer_compiled(Request *request, const char *command, const DeviceInfo *device,
                              Conduct *conduct, Conclude *conclude, GError **error);

/* For a command that runs a user's program before it can open its RUN: that any --out is free. */
bool question_check_out(const Request *request, GError **error);

/* One that journals each record, and echoes it for --json. */
Sink question_sink(const Execution *execution);

#endif
