// What the page knows of the gallery. Every screen draws from here, and again on "change".

import { call, get } from "./api.js";

const POLL_MS = { idle: 2000, working: 500 };
const SLOW_MS = 4000;
const GIVE_UP_MS = 60_000;
// A scan changes the gallery all the time, and must not spend its cores on redrawing.
const SCAN_PAUSE_MS = 3000;
const PAUSE_A_LOAD = 4;
const LONGEST_PAUSE_MS = 15_000;

class Store extends EventTarget {
  summary = null;
  jobs = [];
  /** Why the server cannot be used just now: a Problem, or "slow". */
  trouble = null;
  /** The revision that the screens show. `peopleStamp` is the same, but sits out a scan. */
  stamp = null;
  peopleStamp = null;

  #overview = null;
  #quietUntil = 0;
  #next = null;
  #current = Promise.resolve();
  #isUrgent = false;
  #timer;

  get running() {
    return this.jobs.find(({ state }) => state === "running" || state === "stopping");
  }

  /** Resolves once the server has been asked anew. It never fails: see `trouble`. */
  refresh({ isUrgent = true } = {}) {
    this.#isUrgent ||= isUrgent;
    this.#next ??= this.#current.then(() => {
      this.#next = null;
      return (this.#current = this.#read());
    });
    return this.#next;
  }

  /** As `call`, for a request that may change the gallery, even if it fails. */
  change(method, path, options) {
    return call(method, path, options).finally(() => this.refresh());
  }

  /** The collection's counts. They are asked for once a revision, since they take naming it. */
  overview() {
    if (this.#overview?.stamp !== this.stamp) {
      const start = performance.now();
      const asked = { stamp: this.stamp, answer: get("collection") };
      this.#overview = asked;
      this.#quietUntil = Infinity;
      const rest = () => {
        const pause = Math.min(PAUSE_A_LOAD * (performance.now() - start), LONGEST_PAUSE_MS);
        this.#quietUntil = performance.now() + Math.max(pause, this.running ? SCAN_PAUSE_MS : 0);
      };
      asked.answer.catch(() => (asked.stamp = undefined)).then(rest);
    }
    return this.#overview.answer;
  }

  async #read() {
    const isUrgent = this.#isUrgent;
    this.#isUrgent = false;
    clearTimeout(this.#timer);
    const slow = setTimeout(() => this.#update({ trouble: "slow" }), SLOW_MS);
    try {
      const signal = AbortSignal.timeout(GIVE_UP_MS);
      // In this order, a job that has ended is seen together with all that it changed.
      const jobs = await call("GET", "jobs", { signal });
      const summary = await call("GET", "gallery", { signal });
      this.#update({ summary, jobs, trouble: null, ...this.#stamps(summary, jobs, isUrgent) });
      this.dispatchEvent(new Event("answer"));
    } catch (problem) {
      this.#update({ trouble: problem });
    }
    clearTimeout(slow);
    const poll = () => document.hidden || this.refresh({ isUrgent: false });
    this.#timer = setTimeout(poll, this.running ? POLL_MS.working : POLL_MS.idle);
  }

  #stamps({ revision, people, photos }, jobs, isUrgent) {
    const isScanning = jobs[0]?.kind === "scan" && jobs[0].state === "running";
    const isEnrolment = people !== this.summary?.people || photos !== this.summary?.photos;
    const isDue = isUrgent || isEnrolment || Boolean(this.running && !isScanning);
    return {
      ...((isDue || performance.now() > this.#quietUntil) && { stamp: revision }),
      ...((isDue || !isScanning) && { peopleStamp: revision }),
    };
  }

  #update(fields) {
    const text = (value) => JSON.stringify(value?.message ?? value);
    if (Object.entries(fields).every(([key, value]) => text(value) === text(this[key]))) return;
    Object.assign(this, fields);
    this.dispatchEvent(new Event("change"));
  }
}

export const store = new Store();

/** Call `listener` at each change, until `ended` resolves. */
export function follow(listener, ended) {
  store.addEventListener("change", listener);
  ended?.then(() => store.removeEventListener("change", listener));
}
