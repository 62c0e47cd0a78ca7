// A small engine for plain sequences of tasks. It knows nothing of the conformance protocol.
// All that it knows of an instance is in `state`, which is plain JSON and so can be stored.

"use strict";

const DEFAULT_WAITS = [0.5, 1, 2, 4, 8, 16, 30];
const DEFAULT_JOB_POLICY = { retries: 2 };
const CLOSED = ["resolved", "dead_lettered", "overtaken"];

class Refusal extends Error {}

class Instance {
  constructor(state) {
    this.state = state;
  }

  static start(process, variables) {
    const instance = new Instance({
      process,
      variables,
      now: 0,
      status: "active",
      node: process.nodes.find((node) => node.type === "start").id, // where the one token is
      work: null, // the try that awaits an outcome
      handOuts: 0,
      failures: 0, // of the current job
      offerAt: null, // when a job that backs off is offered again
      incidents: [],
    });
    instance.#moveOn();
    return instance;
  }

  get unclosed() {
    return this.state.incidents.find((incident) => !CLOSED.includes(incident.state));
  }

  complete(work, variables) {
    this.#take(work);
    Object.assign(this.state.variables, variables);
    this.#close("resolved"); // a retry got through (RETRY-8)
    this.#moveOn();
  }

  // A job is offered again until its policy is spent, and only then is an incident (JOB-1).
  fail(work, message, retryable) {
    this.#take(work);
    if (this.#task.mode !== "job") return this.#raise("task_error", message);
    const { retries, waits = DEFAULT_WAITS } = this.#task.job_policy ?? DEFAULT_JOB_POLICY;
    const failures = ++this.state.failures;
    if (!retryable || failures > retries) {
      const topic = this.#task.handler?.tree.value ?? this.#task.id;
      return this.#raise("job_exhausted", `${topic} failed on try ${failures}: ${message}`);
    }
    this.state.offerAt = this.state.now + waits[Math.min(failures, waits.length) - 1];
    this.advance(0);
  }

  // A sequence has no boundary that could catch it (RAISE-3).
  throwError(work, code) {
    this.#take(work);
    this.#raise("uncaught_error", `nothing catches ${code}`);
  }

  expire(work) {
    if (this.#task?.mode !== "job") throw new Refusal("only a job has a lock");
    this.fail(work, "the lock ran out", true);
  }

  advance(seconds) {
    this.state.now += seconds;
    if (this.state.offerAt !== null && this.state.offerAt <= this.state.now) this.#offer();
  }

  retry(id, variables) {
    this.#open(id).state = "retrying";
    Object.assign(this.state.variables, variables);
    this.#execute();
  }

  resolve(id, variables) {
    this.#open(id).state = "resolved";
    Object.assign(this.state.variables, variables);
    this.#moveOn();
  }

  // The token is gone, and the instance stays active until it is cancelled (ACT-9).
  giveUp(id) {
    this.#open(id).state = "dead_lettered";
    this.state.node = null;
  }

  cancel() {
    if (this.state.status !== "active") throw new Refusal("the instance has ended");
    this.#close("overtaken");
    Object.assign(this.state, { status: "terminated", node: null, work: null, offerAt: null });
  }

  get #task() {
    return this.state.process.nodes.find((node) => node.id === this.state.node);
  }

  #moveOn() {
    const { state } = this;
    state.node = state.process.flows?.find((flow) => flow.source === state.node)?.target;
    if (this.#task?.type === "task") this.#execute();
    else Object.assign(state, { status: "completed", node: null });
  }

  #execute() {
    this.state.failures = 0;
    this.#offer();
  }

  #offer() {
    const { state } = this;
    state.work = { id: `work-${++state.handOuts}`, variables: structuredClone(state.variables) };
    state.offerAt = null;
  }

  // Each hand-out has its own id, so a late or second outcome finds nothing (JOB-3).
  #take(work) {
    if (this.state.work?.id !== work) throw new Refusal("that work is not on offer");
    this.state.work = null;
  }

  // A retry that fails updates its incident, and raises no second one (RAISE-7).
  #raise(cause_class, cause) {
    const { incidents, node, now, variables } = this.state;
    if (!this.unclosed) {
      incidents.push({ id: `incident-${incidents.length + 1}`, node, attempts: 0, first_failed_at: now });
    }
    const incident = incidents.at(-1);
    incident.attempts += 1;
    Object.assign(incident, { state: "open", cause_class, cause, last_failed_at: now });
    incident.snapshot = structuredClone(variables);
  }

  #open(id) {
    const incident = this.state.incidents.find((each) => each.id === id);
    if (incident?.state !== "open") throw new Refusal("no such incident is open");
    return incident;
  }

  #close(state) {
    if (this.unclosed) this.unclosed.state = state;
  }
}

module.exports = { Instance, Refusal };
