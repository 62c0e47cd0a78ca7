# The baseline for `unstuck conform --baseline`. The run fails on a failure that is not listed
# here, on a listed one that no longer happens, and on a clause that is no longer judged.
judged: [RAISE-1, RAISE-2, RAISE-3, RAISE-4, RAISE-7, RAISE-8, RAISE-12, RAISE-13, RAISE-14, RAISE-15,
  RAISE-19, CALL-1, CALL-2, CALL-3, CALL-4, TOKEN-2, TOKEN-3, TOKEN-4, TOKEN-5, TOKEN-6, TOKEN-7,
  TOKEN-8, TOKEN-9, TOKEN-10, TOKEN-11, TOKEN-12, JOB-1, JOB-2, JOB-3, JOB-4, JOB-5, JOB-6, JOB-7,
  RETRY-2, RETRY-6, RETRY-7, RETRY-8, RETRY-9, RETRY-10, BOUNDARY-1, BOUNDARY-2, BOUNDARY-3, BOUNDARY-5,
  EVENT-1, EVENT-2, EVENT-3, EVENT-4, EVENT-5, EVENT-6, EVENT-7, EVENT-10, LEDGER-1, LEDGER-2, LEDGER-5,
  LEDGER-6, ITER-2, ITER-3, ITER-5, ITER-8, ITER-10, ITER-11, SECTION-2, SECTION-3, SECTION-4, ACT-2,
  ACT-5, ACT-6, ACT-7, ACT-11]
partly_checked: [RETRY-1, ITER-1, ITER-12]
known_failures:
- clause: RAISE-2
  field: incident.cause
  scenario: raise/an-exhausted-jobs-incident-has-its-diagnostic
  reason: 'cause_is_the_last_error: An incident''s message is the worker''s last error alone. The
    topic is on the external task, and the number of tries is in its history.'
- clause: RAISE-3
  scenario:
  - raise/an-uncaught-error-is-an-incident
  - raise/an-uncaught-error-stays-at-the-node-that-threw-it
  reason: 'uncaught_error_ends_execution: By default a BPMN error that nothing catches ends its execution,
    with no incident.'
- clause: RAISE-4
  scenario:
  - raise/an-error-end-fails-the-instance-from-deep-inside
  - raise/an-uncaught-error-end-fails-the-instance
  reason: 'uncaught_error_end_is_plain: By default an error end event that nothing catches acts as
    a plain end event.'
- clause: RAISE-7
  scenario:
  - raise/each-failure-adds-to-the-history
  - raise/failing-again-keeps-the-same-incident
  reason: 'new_incident_each_time: Setting retries resolves the incident at once, and failing again
    creates another.'
- clause: RAISE-14
  scenario:
  - raise/a-boundary-that-cannot-be-armed-stops-its-activity
  - raise/boundaries-tick-while-the-inputs-fail
  reason: 'entry_is_one_transaction: A node is entered in one transaction, so while that fails none
    of its boundaries is armed.'
- clause: CALL-1
  scenario:
  - call/a-childs-error-end-is-an-incident-at-the-call
  - call/a-childs-failure-is-an-incident-at-the-call
  - call/a-grandchilds-failure-fails-each-child-above-it
  reason: 'uncaught_error_end_is_plain, child_keeps_its_incident: By default an error end event that
    nothing catches acts as a plain end event. A failed child stays alive and holds the incident.
    The call has one that points to it, and a retry resumes the same child.'
- clause: CALL-3
  also:
  - CALL-4
  scenario:
  - call/retrying-a-call-starts-every-level-afresh
  - call/retrying-a-call-starts-its-child-from-the-beginning
  - call/a-childs-outputs-return-on-success-only
  - call/a-retried-call-starts-the-latest-version
  reason: 'child_keeps_its_incident: A failed child stays alive and holds the incident. The call has
    one that points to it, and a retry resumes the same child.'
- clause: TOKEN-3
  also:
  - ACT-6
  scenario:
  - token/a-late-error-does-not-reach-the-boundary
  - token/a-late-outcome-for-a-failed-attempt-has-no-effect
  reason: 'late_outcome_accepted: Until another worker locks the task, the last one can still complete
    it, also after it has reported a failure or its lock has run out.'
- clause: TOKEN-6
  field: tokens
  scenario: boundary/a-cancelled-activity-maps-no-outputs
  reason: 'outputs_are_mapped_on_cancel: An activity''s output mapping runs when a boundary cancels
    it too. If the mapping fails, so does the boundary''s timer job, and the activity goes on.'
- clause: TOKEN-8
  scenario:
  - token/a-cancel-overtakes-every-incident
  - token/a-fatal-failure-elsewhere-overtakes
  reason: 'uncaught_error_end_is_plain, new_incident_each_time: By default an error end event that
    nothing catches acts as a plain end event. Setting retries resolves the incident at once, and
    failing again creates another.'
- clause: TOKEN-9
  scenario: token/a-join-takes-one-token-from-each-flow
  reason: 'join_counts_tokens: A parallel join counts the tokens that have arrived, by whichever flows
    they came.'
- clause: TOKEN-10
  scenario: token/a-terminate-end-stops-tracks-that-have-only-just-begun
  reason: 'terminate_is_completion: An instance that reaches a terminate end event is recorded as
    completed.'
- clause: TOKEN-12
  scenario: token/an-inclusive-join-fires-when-the-incident-is-overtaken
  reason: 'inclusive_join_not_woken: An inclusive join is tested only when a token arrives, so it
    goes on waiting for one that a boundary has taken elsewhere.'
- clause: JOB-3
  scenario: job/an-outcome-during-a-back-off-has-no-effect
  reason: 'late_outcome_accepted: Until another worker locks the task, the last one can still complete
    it, also after it has reported a failure or its lock has run out.'
- clause: JOB-4
  scenario: job/a-job-that-kills-its-workers-ends-as-an-incident
  reason: 'worker_owns_retries: An external task has no retries or waits but those that its worker
    sets, and a lock that runs out costs none.'
- clause: JOB-5
  scenario: job/a-job-has-three-executions-by-default
  reason: 'worker_owns_retries: An external task has no retries or waits but those that its worker
    sets, and a lock that runs out costs none.'
- clause: RETRY-7
  also:
  - RETRY-8
  scenario:
  - retry/a-retry-under-way-keeps-its-incident
  - retry/a-retry-resolves-its-incident-when-the-task-completes
  reason: 'new_incident_each_time: Setting retries resolves the incident at once, and failing again
    creates another.'
- clause: RETRY-9
  scenario: retry/a-retry-that-ends-in-a-caught-error-is-overtaken
  reason: 'new_incident_each_time: Setting retries resolves the incident at once, and failing again
    creates another.'
- clause: BOUNDARY-5
  scenario: boundary/a-cancelled-activity-maps-no-outputs
  reason: 'outputs_are_mapped_on_cancel: An activity''s output mapping runs when a boundary cancels
    it too. If the mapping fails, so does the boundary''s timer job, and the activity goes on.'
- clause: EVENT-3
  scenario: event/an-event-sub-processs-bad-name-is-an-incident-at-its-scopes-start
  reason: 'null_name_subscribes: A signal whose name evaluates to null is waited for like any other,
    with no incident.'
- clause: EVENT-10
  scenario: event/a-message-goes-to-the-one-that-has-waited-longest
  reason: 'message_must_be_unambiguous: A message that two executions wait for is refused.'
- clause: LEDGER-2
  scenario:
  - ledger/a-cancelled-activitys-completed-iterations-stay
  - ledger/handlers-run-newest-first-each-on-its-own-data
  reason: 'unfinished_set_not_compensated, handlers_run_together: Completed iterations are compensated
    only once their whole activity has completed. Compensation starts every handler at once, without
    waiting for the one before.'
- clause: LEDGER-5
  scenario: ledger/compensation-passes-over-an-incident
  reason: 'unfinished_set_not_compensated: Completed iterations are compensated only once their whole
    activity has completed.'
- clause: LEDGER-6
  scenario:
  - ledger/an-error-boundary-undoes-only-completed-iterations
  - ledger/an-error-boundary-undoes-the-completed-iterations
  reason: 'unfinished_set_not_compensated: Completed iterations are compensated only once their whole
    activity has completed.'
- clause: ITER-5
  field: work.variables
  scenario: iter/a-sequence-keeps-the-items-that-it-began-with
  reason: 'collection_is_read_again: A sequence evaluates its collection anew for each iteration.'
- clause: ITER-8
  scenario: iter/a-completion-condition-waits-for-a-failed-iteration
  reason: 'completion_condition_drops_a_failure: A true completion condition cancels a failed iteration
    too, and deletes its incident.'
- clause: SECTION-3
  also:
  - RAISE-1
  - RAISE-13
  - RAISE-19
  - SECTION-4
  scenario:
  - section/a-failing-completion-condition-has-a-section-and-no-ordinal
  - section/a-sequences-failed-completion-condition-repeats-no-sub-process
  - raise/a-failing-output-mapping-writes-nothing
  - raise/a-failing-output-mapping-is-an-incident
  - raise/a-sub-process-repeats-only-its-way-out
  - raise/a-task-that-cannot-choose-a-flow-writes-nothing
  - section/an-activity-has-one-incident-of-its-own
  reason: 'failure_rolls_back: An expression that fails on the way out of a node rolls the transaction
    back. The caller gets the error, the task stays as it was, and there is no incident.'
