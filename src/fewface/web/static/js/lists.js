// Lists that stay quick at any length, and keep their nodes and the focus when drawn again.

import { el, fill } from "./dom.js";
import { button, catchFocus } from "./feedback.js";
import { Loader } from "./loader.js";
import { store } from "./store.js";
import { number } from "./words.js";

const control = (node) => node?.querySelector("button, input, a");

/** An item is drawn anew only if its `look` has changed. */
export class KeyedList {
  #drawn = new Map();
  #how;

  constructor(selector, { key, look = (item) => item, draw }) {
    this.node = el(selector);
    this.#how = { key, look, draw };
  }

  nodeOf(key) {
    return this.#drawn.get(key)?.node;
  }

  set(items) {
    const { key, look, draw } = this.#how;
    const children = this.node.children;
    const focused = [...children].findIndex((node) => node.contains(document.activeElement));
    const entries = items.map((item) => {
      const [old, text] = [this.#drawn.get(key(item)), JSON.stringify(look(item))];
      return [key(item), old && old.text === text ? old : { text, node: draw(item) }];
    });
    const kept = new Set(entries.map(([, { node }]) => node));
    for (const { node } of this.#drawn.values()) if (!kept.has(node)) node.remove();
    this.#drawn = new Map(entries);
    const active = document.activeElement;
    [...kept].forEach((node, place) => {
      if (children[place] !== node) this.node.insertBefore(node, children[place] ?? null);
    });
    if (focused < 0) return;
    catchFocus(active);
    catchFocus(control(children[focused] ?? this.node.lastChild));
  }
}

/** Draws a few items at a time. */
export class GrowingList {
  #items = [];
  #list;
  #shown;
  #more = button("plain.more", "", () => this.#grow(), { hidden: true });

  constructor(selector, how, step = 50) {
    this.#list = new KeyedList(selector, how);
    this.step = this.#shown = step;
    this.node = el("div.stack", { hidden: true }, this.#list.node, this.#more);
  }

  set(items) {
    this.#items = items;
    this.#list.set(items.slice(0, this.#shown));
    this.#more.textContent = `Show more (${number(items.length - this.#shown)} left)`;
    this.#more.hidden = items.length <= this.#shown;
    this.node.hidden = !items.length;
  }

  #grow() {
    const first = this.#shown;
    this.#shown += this.step;
    this.set(this.#items);
    control(this.#list.node.children[first])?.focus();
  }
}

/**
 * One page of a list that the server holds. `load(query)` gives `{total, items}`, and `empty()`
 * what stands in for none. A new `query()` starts at the first page.
 */
export class PagedList {
  offset = 0;
  total = 0;
  items = [];
  #how;
  #query;
  #empty = el("div");
  #previous = button("plain", "Previous", () => this.#turnTo(this.#page - 1));
  #next = button("plain", "Next", () => this.#turnTo(this.#page + 1));
  #pages = el("span");
  #field = el("input", {
    type: "number",
    min: 1,
    "aria-label": "Page",
    onchange: () => this.#turnTo(Math.round(this.#field.value) || 1),
  });
  #pager = el(
    "div.pager",
    { hidden: true },
    this.#previous,
    el("span.muted", "Page ", this.#field, this.#pages),
    this.#next,
  );

  constructor(selector, how) {
    this.#how = how;
    this.list = new KeyedList(selector, how);
    this.loader = new Loader({
      key: () => [store.stamp, this.#currentQuery(), this.offset],
      load: () => this.#load(),
      draw: (page) => this.#draw(page),
    });
    this.node = el("div.stack", this.loader.status.node, this.list.node, this.#empty, this.#pager);
  }

  refresh() {
    return this.loader.refresh();
  }

  /** Of a list that is no longer the one asked for, so that nothing can be done to its items. */
  clear() {
    this.loader.forget();
    this.items = [];
    this.list.set([]);
    fill(this.#empty);
    this.#pager.hidden = true;
  }

  get #page() {
    return this.offset / this.#how.size + 1;
  }

  get #lastPage() {
    return Math.max(1, Math.ceil(this.total / this.#how.size));
  }

  #currentQuery() {
    const query = JSON.stringify(this.#how.query?.() ?? {});
    if (query !== this.#query) this.offset = 0;
    return JSON.parse((this.#query = query));
  }

  async #load() {
    const { load, size } = this.#how;
    const page = await load({ ...this.#currentQuery(), offset: this.offset, limit: size });
    if (!this.offset || this.offset < page.total) return page;
    this.offset = Math.max(0, Math.ceil(page.total / size) - 1) * size;
    return this.#load();
  }

  #draw(page) {
    Object.assign(this, { total: page.total, items: page.items });
    this.list.set(page.items);
    fill(this.#empty, !page.items.length && this.#how.empty());
    this.#pager.hidden = this.#lastPage === 1;
    this.#previous.disabled = this.#page === 1;
    this.#next.disabled = this.#page === this.#lastPage;
    Object.assign(this.#field, { value: this.#page, max: this.#lastPage });
    this.#pages.textContent = ` of ${number(this.#lastPage)}`;
    this.#how.drawn?.(page);
  }

  async #turnTo(page) {
    this.offset = (Math.min(Math.max(page, 1), this.#lastPage) - 1) * this.#how.size;
    await this.loader.reload();
    scrollTo(0, 0);
    control(this.list.node)?.focus({ preventScroll: true });
  }
}
