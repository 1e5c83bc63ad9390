// The calls that fit a filter, newest first: extended at the old end on request, and at the new end as they happen.

import { explain, get } from "./api.js";
/** @import { Call } from "./api.js" */

const PAGE = 50;
/** A page that is left open stops taking new calls once it has gathered this many. */
const MAX_NEW = 3000;

export class Feed {
  /** @type {Call[]} */
  calls = [];
  /** Where the search goes on; null once it has reached the first receipt. @type {string | null} */
  older = null;
  isSearching = false;
  /** More calls have come than the list takes. */
  isBehind = false;
  failure = "";
  /** @type {string | null} */
  #end = null;
  #isClosed = false;
  #added = 0;
  #filter;
  #changed;

  /** @param {Record<string, string>} filter @param {() => void} changed */
  constructor(filter, changed) {
    this.#filter = filter;
    this.#changed = changed;
  }

  close() {
    this.#isClosed = true;
  }

  async extend() {
    if (this.isSearching) return;
    const wanted = this.calls.length + PAGE;
    this.isSearching = true;
    this.failure = "";
    try {
      do {
        this.#tell();
        const found = await get("calls", { ...this.#filter, before: this.older });
        this.calls.push(...this.#unknown(found.calls));
        this.older = found.older;
        this.#end ??= found.end;
      } while (this.older !== null && this.calls.length < wanted && !this.#isClosed);
    } catch (error) {
      this.failure = explain(error);
    }
    this.isSearching = false;
    this.#tell();
  }

  /** What has been loaded stays, however much has come since. */
  async catchUp() {
    if (this.isSearching || this.isBehind) return;
    if (this.#end === null) return this.extend();
    const query = { ...this.#filter, after: this.#end };
    const newest = await get("calls", query);
    if (newest.end === this.#end) return;
    const added = newest.calls;
    let { older } = newest;
    while (older !== null && !this.#isClosed && this.#added + added.length <= MAX_NEW) {
      const found = await get("calls", { ...query, before: older });
      added.push(...found.calls);
      older = found.older;
    }
    this.isBehind = this.#added + added.length > MAX_NEW;
    if (!this.isBehind) {
      this.#added += added.length;
      const reports = new Map(Object.entries(newest.reports));
      for (const call of this.calls) call.report = reports.get(call.id) ?? call.report;
      this.calls.unshift(...this.#unknown(added));
      this.#end = newest.end;
    }
    this.#tell();
  }

  /** Takes out the calls that have left the period. @param {string} since */
  dropBefore(since) {
    const kept = this.calls.filter(({ time }) => Date.parse(time) >= Date.parse(since));
    if (kept.length === this.calls.length) return;
    this.calls = kept;
    this.#tell();
  }

  /** A call can have a finding both in itself and in its report. @param {Call[]} calls */
  #unknown(calls) {
    const known = new Set(this.calls.map(({ id }) => id));
    return calls.filter(({ id }) => !known.has(id) && known.add(id));
  }

  #tell() {
    if (!this.#isClosed) this.#changed();
  }
}
