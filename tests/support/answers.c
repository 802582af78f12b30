#include "tests/support/answers.h"

Answer *fake_answer(const AnswerSpec *spec, FakeRun run)
{
    const char *printed = run.printed ? run.printed : "";
    g_autoptr(GBytes) output = g_bytes_new(printed, strlen(printed));
    g_autoptr(GBytes) empty = g_bytes_new(NULL, 0);
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    g_ptr_array_add(files, (void *)run.file);
    const RunResult result = {.exit_status = run.exit_status,
                              .signal = run.signal,
                              .stopped = (char *)run.stopped,
                              .seconds = ANSWERS_SECONDS,
                              .standard_output = output,
                              .standard_error = empty,
                              .files = files};
    Answer *answer = NULL;
    require_ok(answer = answer_read(spec, &result, run.copies, &error));
    return answer;
}

Baseline *fake_baseline(const AnswerSpec *spec, FakeRun plain, FakeRun slowed, const FakeRun *again)
{
    Baseline *baseline = NULL;
    require_ok(baseline = baseline_new(fake_answer(spec, plain), &error));
    require_ok(baseline_add(baseline, fake_answer(spec, slowed), ANSWERS_SLEEP, &error));
    if (again) {
        require_ok(baseline_add(baseline, fake_answer(spec, *again), 0, &error));
    }
    return baseline;
}

Judgement *fake_judgement(Baseline *baseline, const AnswerSpec *spec, FakeRun sample,
                          Criteria criteria)
{
    g_autoptr(Answer) answer = fake_answer(spec, sample);
    return judgement_new(baseline, &answer, 1, &criteria);
}

void require_verdict(const Judgement *judgement, Verdict verdict, const char *words)
{
    g_autofree char *said = g_strdup_printf("%s. %s", judgement->reason ? judgement->reason : "",
                                            judgement->remedy ? judgement->remedy : "");
    require(judgement->verdict == verdict &&
                (words ? strstr(said, words) != NULL : !judgement->reason),
            "it should be %s (%s), but is %s: %s", verdict_name(verdict), words ? words : "",
            verdict_name(judgement->verdict), said);
}
