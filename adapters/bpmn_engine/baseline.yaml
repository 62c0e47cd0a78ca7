# The baseline for `unstuck conform --baseline`. The run fails on a failure that is not listed
# here, on a listed one that no longer happens, and on a clause that is no longer judged.
judged: [RAISE-1, RAISE-3, RAISE-4, RAISE-15, RAISE-16, TOKEN-7, TOKEN-8, TOKEN-9, TOKEN-10, JOB-3,
  JOB-7, BOUNDARY-5, ITER-10, SECTION-2, STORE-4, ACT-6]
partly_checked: [RAISE-8, TOKEN-3, TOKEN-4, TOKEN-12, RETRY-2, BOUNDARY-1, BOUNDARY-2, BOUNDARY-3,
  ITER-1]
known_failures:
- clause: RAISE-1
  also:
  - RAISE-17
  - ACT-6
  scenario: raise/a-failing-task-raises-one-incident
  reason: 'no_incidents: There are no incidents. A failed task or expression, or an error that nothing
    catches, ends the run with an error.'
- clause: RAISE-3
  also:
  - TOKEN-7
  - TOKEN-8
  scenario:
  - raise/an-uncaught-error-is-an-incident
  - raise/an-uncaught-error-stays-at-the-node-that-threw-it
  reason: 'no_incidents, work_outlives_the_run: There are no incidents. A failed task or expression,
    or an error that nothing catches, ends the run with an error. A service that is under way when
    the run ends with an error, or that starts just after a terminate end, is left running.'
- clause: RAISE-4
  scenario:
  - raise/an-error-end-fails-the-instance-from-deep-inside
  - raise/an-uncaught-error-end-fails-the-instance
  reason: 'uncaught_error_end_is_plain: An error end event that nothing catches acts as a plain end
    event.'
- clause: RAISE-15
  scenario: raise/a-matching-code-beats-a-catch-all
  reason: 'every_matching_boundary_fires: An error fires both the boundary that names its code and
    the catch-all.'
- clause: RAISE-16
  scenario: raise/a-cycle-of-flows-that-never-waits-is-an-incident
  reason: 'endless_loop_overflows: A loop that never waits goes round until the stack overflows.'
- clause: TOKEN-8
  also:
  - TOKEN-10
  scenario:
  - token/an-ended-instance-offers-no-work
  - token/a-terminate-end-stops-tracks-that-have-only-just-begun
  reason: 'work_outlives_the_run, terminate_is_completion: A service that is under way when the run
    ends with an error, or that starts just after a terminate end, is left running. A run that reaches
    a terminate end event ends like any other.'
- clause: TOKEN-9
  scenario: token/a-join-takes-one-token-from-each-flow
  reason: 'one_token_at_a_time: An activity runs for one token at a time: a second waits until the
    first has left. Two flows from one node to the same target carry one token.'
- clause: JOB-7
  scenario: job/a-catch-all-does-not-take-a-technical-failure
  reason: 'failure_is_an_error: A technical failure is an error like any other, so a catch-all boundary
    takes it.'
- clause: SECTION-2
  scenario: section/a-failing-collection-has-no-ordinal
  reason: 'no_incidents: There are no incidents. A failed task or expression, or an error that nothing
    catches, ends the run with an error.'
- clause: STORE-4
  scenario: store/a-restart-does-not-size-a-set-again
  reason: 'resume_sizes_a_set_again: A multi-instance activity works out its size again when the run
    is resumed, so a restart drops iterations if the variable has shrunk.'
