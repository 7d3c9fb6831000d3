// Review's list of what there is to go through.

import { el, named } from "../dom.js";
import { button } from "../feedback.js";
import { GrowingList, KeyedList } from "../lists.js";
import { personOf } from "../people.js";
import { number } from "../words.js";

const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** A person's suggestions or, if they have none, the faces that they were recognised in. */
export const queueOf = (tally) => ({
  person: personOf(tally),
  state: ["suggested", "named"].find((state) => tally[state]) ?? "confirmed",
});

export class Queues {
  #overview;
  #current;
  #search = el("input", {
    type: "search",
    placeholder: "Find a person",
    "aria-label": "Find a person",
    autocomplete: "off",
    oninput: () => this.#draw(),
  });

  constructor(onOpen) {
    const how = {
      key: ({ key }) => key,
      draw: ({ label, count, isDue, isCurrent, queue }) => {
        const content = [
          el("span.grow", named(label)),
          el(isDue ? "span.count.due" : "span.count", number(count)),
        ];
        const open = () => {
          this.node.classList.remove("open");
          toggle.ariaExpanded = "false";
          onOpen(queue);
        };
        return el("li", button("row", content, open, { "aria-current": isCurrent && "true" }));
      },
    };
    this.others = new KeyedList("ul", how);
    this.people = new GrowingList("ul", how);
    const toggle = button(
      "plain.narrow-only",
      "Choose what to review",
      () => (toggle.ariaExpanded = String(this.node.classList.toggle("open"))),
      { "aria-expanded": "false" },
    );
    this.node = el(
      "aside.queues",
      toggle,
      el("div.card", this.others.node, this.#search, this.people.node),
    );
  }

  set(overview, current) {
    this.#overview = overview;
    this.#current = current;
    this.#draw();
  }

  #draw() {
    const [{ people, faces, groups }, current] = [this.#overview, this.#current];
    const other = (label, count, state) => ({
      key: label,
      label,
      count,
      isDue: !state && count > 0,
      isCurrent: !current.person && current.state === state,
      queue: { state },
    });
    this.others.set([
      other("Groups to name", groups),
      other("Unknown faces", faces.unknown, "unknown"),
      other("Ignored", faces.ignored, "ignored"),
    ]);
    const wanted = plain(this.#search.value);
    const rows = people.map((tally) => {
      const queue = queueOf(tally);
      const { reference, label } = queue.person;
      return {
        key: reference,
        label,
        count: tally.suggested || tally.named + tally.confirmed,
        isDue: tally.suggested > 0,
        isCurrent: current.person?.reference === reference,
        queue,
      };
    });
    this.#search.hidden = !people.length;
    this.people.set(
      rows.filter(({ label }) => plain(label).includes(wanted)).sort((a, b) => b.isDue - a.isDue),
    );
  }
}
