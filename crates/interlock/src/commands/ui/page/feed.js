// The decisions that fit a filter, newest first: extended at the old end on request, and at the new end as they happen.

import { explain, get } from "./api.js";
/** @import { Call } from "./api.js" */

const PAGE = 50;
/** A page that is left open starts afresh once it has gathered this many. */
const MAX_NEW = 1000;

export class Feed {
  /** @type {Call[]} */
  calls = [];
  /** Where the search goes on; null once it has reached the first receipt. @type {string | null} */
  older = null;
  isSearching = false;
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
        this.calls.push(...found.calls);
        this.older = found.older;
        this.#end ??= found.end;
      } while (this.older !== null && this.calls.length < wanted && !this.#isClosed);
    } catch (error) {
      this.failure = explain(error);
    }
    this.isSearching = false;
    this.#tell();
  }

  async catchUp() {
    if (this.isSearching) return;
    if (this.#end === null) return this.extend();
    const found = await get("calls", { ...this.#filter, after: this.#end });
    if (this.isSearching || found.end === this.#end) return;
    this.#added += found.calls.length;
    if (found.older !== null || this.#added > MAX_NEW) {
      [this.calls, this.older, this.#end, this.#added] = [[], null, null, 0];
      return this.extend();
    }
    const outcomes = new Map(Object.entries(found.outcomes));
    const remarks = new Map(Object.entries(found.output_remarks));
    for (const call of this.calls) {
      call.outcome = outcomes.get(call.id) ?? call.outcome;
      call.output_remarks = remarks.get(call.id) ?? call.output_remarks;
    }
    this.calls.unshift(...found.calls);
    this.#end = found.end;
    this.#tell();
  }

  #tell() {
    if (!this.#isClosed) this.#changed();
  }
}
