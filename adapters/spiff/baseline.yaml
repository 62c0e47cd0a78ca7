# The baseline for `unstuck conform --baseline`. The run fails on a failure that is not listed
# here, on a listed one that no longer happens, and on a clause that is no longer judged.
judged: [RAISE-1, RAISE-3, RAISE-4, RAISE-8, RAISE-12, RAISE-14, CALL-1, CALL-2, CALL-4, TOKEN-3,
  TOKEN-4, TOKEN-5, TOKEN-7, TOKEN-8, TOKEN-9, TOKEN-10, TOKEN-12, JOB-3, JOB-7, RETRY-1, RETRY-2,
  RETRY-6, RETRY-7, RETRY-8, BOUNDARY-2, BOUNDARY-3, BOUNDARY-5, EVENT-1, EVENT-4, EVENT-6, EVENT-10,
  ITER-1, ITER-3, ITER-4, ITER-8, ITER-9, ITER-11, SECTION-2, SECTION-3, SECTION-4, SECTION-7, STORE-3,
  STORE-4, ACT-2, ACT-5, ACT-6, ACT-11]
partly_checked: [RAISE-7, CALL-3, BOUNDARY-1, ITER-2, ITER-5, ITER-12, STORE-1, ACT-3]
known_failures:
- clause: RAISE-4
  scenario:
  - raise/an-error-end-fails-the-instance-from-deep-inside
  - raise/an-uncaught-error-end-fails-the-instance
  reason: 'uncaught_error_end_is_plain: An error end event that nothing catches acts as a plain end
    event. The error is queued for the host.'
- clause: CALL-1
  also:
  - CALL-4
  scenario:
  - call/a-childs-error-end-is-an-incident-at-the-call
  - call/a-childs-failure-is-an-incident-at-the-call
  - call/a-grandchilds-failure-fails-each-child-above-it
  - call/the-calls-incident-has-the-chain-of-causes
  reason: 'uncaught_error_end_is_plain, child_keeps_its_failure: An error end event that nothing catches
    acts as a plain end event. The error is queued for the host. A task that fails in a called process
    stays there. The call goes on waiting.'
- clause: TOKEN-5
  scenario: token/a-retry-does-not-undo-a-terminate-end
  reason: 'failed_task_is_finished: ERROR counts as finished, so a boundary, a terminate end or a
    cancel leaves a failed task as it is, and it can still be run or completed afterwards.'
- clause: TOKEN-7
  also:
  - TOKEN-4
  - ACT-6
  scenario: search
  reason: 'acts_are_not_checked, failed_task_is_finished: The engine does as its host says: it completes
    a gateway that could not choose or an iteration that has no output, and cancels a workflow that
    has completed. ERROR counts as finished, so a boundary, a terminate end or a cancel leaves a failed
    task as it is, and it can still be run or completed afterwards.'
- clause: TOKEN-8
  also:
  - TOKEN-10
  scenario:
  - token/a-cancel-overtakes-every-incident
  - token/a-fatal-failure-elsewhere-overtakes
  - token/a-terminate-end-overtakes
  - token/an-enclosing-boundary-overtakes-and-says-so
  - token/an-ended-instance-offers-no-work
  - token/a-terminate-end-stops-tracks-that-have-only-just-begun
  reason: 'uncaught_error_end_is_plain, failed_task_is_finished, terminate_misses_a_new_branch, terminate_is_completion:
    An error end event that nothing catches acts as a plain end event. The error is queued for the
    host. ERROR counts as finished, so a boundary, a terminate end or a cancel leaves a failed task
    as it is, and it can still be run or completed afterwards. A branch that begins in the same step
    as a terminate end still has its first task run. A workflow that reaches a terminate end event
    is completed, with success.'
- clause: TOKEN-9
  scenario: token/a-join-takes-two-flows-from-one-fork
  reason: 'join_drops_a_started_scope, sequence_needs_an_output, data_belongs_to_a_branch: A parallel
    gateway that two flows from one node reach can drop a sub-process that it has started. Every later
    step then raises that its task is not found, until a restart. With no output collection, a sequence
    merges the first iteration''s item into the activity''s data, and then raises that the item already
    exists. Each task has its own copy of the data, so a failed task does not see what a parallel
    branch writes later.'
- clause: TOKEN-12
  scenario: token/an-inclusive-join-fires-when-the-incident-is-overtaken
  reason: 'inclusive_join_passes_a_failure: An inclusive join does not wait for a task in ERROR.'
- clause: RETRY-1
  field: work.variables
  scenario: retry/a-retry-sees-the-current-data
  reason: 'data_belongs_to_a_branch: Each task has its own copy of the data, so a failed task does
    not see what a parallel branch writes later.'
- clause: RETRY-7
  also:
  - RETRY-8
  scenario:
  - retry/a-retry-under-way-keeps-its-incident
  - retry/a-retry-resolves-its-incident-when-the-task-completes
  reason: 'no_incident_record: A failure is only a task''s state, ERROR. Running the task again or
    completing it leaves no trace of the failure.'
- clause: BOUNDARY-2
  scenario:
  - boundary/a-timer-cancels-every-iteration
  - boundary/a-timer-overtakes-an-open-incident
  reason: 'failed_task_is_finished: ERROR counts as finished, so a boundary, a terminate end or a
    cancel leaves a failed task as it is, and it can still be run or completed afterwards.'
- clause: EVENT-1
  scenario: event/a-message-boundary-overtakes-an-incident
  reason: 'failed_task_is_finished: ERROR counts as finished, so a boundary, a terminate end or a
    cancel leaves a failed task as it is, and it can still be run or completed afterwards.'
- clause: EVENT-6
  scenario: event/an-escalation-from-a-child-overtakes-what-it-cancels
  reason: 'failed_task_is_finished: ERROR counts as finished, so a boundary, a terminate end or a
    cancel leaves a failed task as it is, and it can still be run or completed afterwards.'
- clause: EVENT-10
  scenario: event/a-message-goes-to-the-one-that-has-waited-longest
  reason: 'message_goes_to_all: A message goes to every task that waits for it.'
- clause: ITER-3
  field: work.variables
  scenario: iter/the-next-task-sees-outputs-by-position
  reason: 'outputs_in_order_of_finishing: Outputs are appended to a list as iterations finish, so
    a retried one comes last.'
- clause: ITER-8
  scenario:
  - iter/a-completion-condition-waits-for-a-failed-iteration
  - iter/a-completion-condition-waits-for-a-failed-sub-process
  reason: 'completion_condition_passes_a_failure: A true completion condition completes the activity
    although an iteration is in ERROR.'
- clause: SECTION-3
  also:
  - RAISE-12
  - SECTION-2
  - SECTION-7
  scenario:
  - section/a-failing-completion-condition-has-a-section-and-no-ordinal
  - section/a-sequences-failed-completion-condition-repeats-no-sub-process
  - section/retrying-a-completion-condition-repeats-no-sub-process
  - section/a-failing-count-starts-no-sub-process
  - section/a-failing-loop-condition-repeats-no-pass
  - raise/a-gateway-with-no-way-out-cannot-be-resolved
  - raise/a-gateways-condition-fails-until-its-data-is-mended
  reason: 'failure_between_tasks_is_raised, conditions_are_python, acts_are_not_checked: An expression
    that fails as a node is entered, or between iterations, is raised to the caller. No task goes
    to ERROR. A condition is true or false as Python has it, so None is false and no failure. The
    engine does as its host says: it completes a gateway that could not choose or an iteration that
    has no output, and cancels a workflow that has completed.'
- clause: SECTION-4
  also:
  - RAISE-14
  scenario:
  - section/a-loop-condition-that-is-null-has-failed
  - section/a-missing-or-mistyped-collection-has-no-section
  - section/an-activity-has-one-incident-of-its-own
  - raise/a-boundary-that-cannot-be-armed-stops-its-activity
  - raise/a-failing-timer-expression-is-an-incident
  reason: 'failure_between_tasks_is_raised: An expression that fails as a node is entered, or between
    iterations, is raised to the caller. No task goes to ERROR.'
