title: A failure from start to end
clauses: [RAISE-2, JOB-1, JOB-2, RETRY-3, STORE-2, TOKEN-4, TOKEN-5]
model:
  main:
    flows:
      - start -> fork -> charge -> join -> end
      - fork -> ship -> join
    nodes:
      charge:
        mode: job
        job_policy: {retries: 1, waits: [10]}
        incident_policy: {retries: 1, waits: [300]}
      ship: {mode: job}
steps:
  - start: main
    note: An order is charged and shipped side by side. Both jobs are offered to workers.
    given: {work: [charge, ship]}
  - fail: charge
    message: card service down
    note: >
      The card service is down. The job has one more try, so it backs off, and there is no
      incident.
    JOB-1: {incidents: []}
    JOB-2: {work: [ship]}
  - advance: 10
    note: Ten seconds later the job is offered again.
    JOB-2: {work: [charge, ship]}
  - fail: charge
    message: card service down
    note: >
      It fails again, and its policy is spent. That raises an incident, and the incident policy
      schedules a retry in five minutes. Shipping is untouched.
    see: {unclosed: [{at: charge, id: $incident}]}
    RETRY-3: {unclosed: [charge retry_scheduled]}
    TOKEN-4: {status: active, work: [ship]}
  - complete: ship
    note: The parcel leaves. The join waits for the token that the incident holds.
    TOKEN-5: {status: active, work: []}
  - restart:
    note: The engine crashes and recovers. The incident and its deadline were stored.
    STORE-2: {unclosed: [charge retry_scheduled], work: []}
  - advance: 300
    note: The retry falls due. A fresh track enters the task and makes a new job.
    STORE-2: {work: [charge]}
  - fail: charge
    note: The new job has a full budget, so its first failure only makes it back off.
    JOB-6: {work: [], unchanged: [incidents]}
    RETRY-7: {unclosed: [charge retrying]}
  - advance: 10
    note: It is offered again.
    JOB-6: {work: [charge]}
  - fail: charge
    message: card expired
    note: >
      It fails once more. The same incident counts a second attempt. Its policy is spent too, so
      it waits for an operator.
    RAISE-7: {unclosed: [{at: charge open, id: $incident}]}
    RETRY-4: {unclosed: [{at: charge, attempts: 2}]}
  - retry: charge
    note: The customer gives a new card, and an operator retries. Only the failed task runs.
    ACT-2: {work: [charge]}
  - complete: charge
    note: >
      The charge gets through, which resolves the incident. The join fires, and the order is done.
    RETRY-8: {incidents: [charge resolved]}
    TOKEN-9: {status: completed}
