// Fields and dialogs that take a person's name.

import { get } from "./api.js";
import { openDialog } from "./dialogs.js";
import { el, fill, icon, named } from "./dom.js";
import { Status, button } from "./feedback.js";
import { Loader } from "./loader.js";
import { labelOf, personOf } from "./people.js";
import { storedFace } from "./pictures.js";
import { follow, store } from "./store.js";
import { counted } from "./words.js";

const SUGGESTIONS = 8;
const fields = new WeakMap();
let made = 0;

follow(() =>
  document.querySelectorAll(".name-field").forEach((node) => fields.get(node).refresh()),
);

/**
 * Suggests enrolled people, and says whom the text means before it is used. Unless it `mayBeNew`,
 * only they will do. The browser remembers nothing typed in it.
 */
export class NameField {
  #hint = el("small.hint", { "aria-live": "polite" });
  #suggestions = el("datalist", { id: `names-${++made}` });
  #mayBeNew;
  #loader = new Loader({
    key: () => [store.peopleStamp, this.input.value],
    load: () => Promise.all([this.#describe(), this.#alike()]),
    draw: ([hint, options]) => {
      fill(this.#hint, hint);
      fill(this.#suggestions, options);
    },
  });

  constructor({ mayBeNew = true, ...attributes }) {
    this.#mayBeNew = mayBeNew;
    this.input = el("input", {
      type: "text",
      list: this.#suggestions.id,
      autocomplete: "off",
      spellcheck: "false",
      dir: "auto",
      ...attributes,
    });
    this.input.addEventListener("input", () => this.refresh());
    this.node = el("div.name-field", this.input, this.#suggestions, this.#hint);
    fields.set(this.node, this);
    this.refresh();
  }

  refresh() {
    this.#loader.refresh();
  }

  clear() {
    this.input.value = "";
    this.refresh();
  }

  /** Whom the text means, as from `personOf`, with their `photoIds`. Throws if it is no use. */
  async person() {
    const { name, person } = await get("name", { name: this.input.value });
    if (person) return { ...personOf(person), photoIds: person.photo_ids };
    if (!this.#mayBeNew) throw new Error(`Nobody is enrolled as ${name}.`);
    return { reference: name, label: name, existing: false, photoIds: [] };
  }

  async #describe() {
    if (!this.#mayBeNew || !this.input.value.trim()) return null;
    try {
      const { label, existing, photoIds } = await this.person();
      if (!existing) return "A new person";
      const words = ["Adds to ", named(label), `, who has ${counted(photoIds.length, "photo")}`];
      return [storedFace(photoIds[0]), el("span", words)];
    } catch (error) {
      return error.status === 422 && el("span.warning", error.message);
    }
  }

  async #alike() {
    if (!this.input.value || document.activeElement !== this.input) return [];
    const { people } = await get("people", { search: this.input.value, limit: SUGGESTIONS });
    const namesakes = Map.groupBy(people, ({ name }) => name.toLowerCase());
    return people.map((person) =>
      person.person_id && namesakes.get(person.name.toLowerCase()).length > 1
        ? el("option", { value: person.person_id }, labelOf(person))
        : el("option", { value: person.name }),
    );
  }
}

/** A field and its button. `use(person)` is awaited, and any failure is shown below them. */
export function nameForm(action, attributes, use) {
  const field = new NameField({ required: true, ...attributes });
  const status = new Status();
  const onsubmit = (event) => {
    event.preventDefault();
    status.run("Working", async () => {
      await use(await field.person());
      field.clear();
    });
  };
  return el(
    "form.stack.tight",
    { onsubmit },
    el("div.inline", field.node, el("button.primary", action)),
    status.node,
  );
}

/** Resolves to a person, or to nothing if the user cancels. */
export function askName(title, action, { pictures, note, ...attributes } = {}) {
  const { close, closed } = openDialog(
    "narrow",
    title,
    pictures && el("div.faces", pictures),
    note && el("p.muted", note),
    nameForm(action, { "aria-label": "Name", autofocus: true, ...attributes }, (who) => close(who)),
  );
  return closed;
}

/** Some enrolled people, each as a chip. Whoever is renamed or removed drops out. */
export class PeoplePicker {
  people = [];
  #chips = el("div.chips");
  #status = new Status();
  #field;
  #onChange;

  constructor(label, onChange = () => {}) {
    this.#onChange = onChange;
    this.#field = new NameField({ mayBeNew: false, placeholder: label, "aria-label": label });
    const add = (event) => {
      event.preventDefault();
      this.#status.run("Looking", () => this.takeTyped());
    };
    // Choosing from the suggestions is as good as Enter.
    this.#field.input.addEventListener("input", (event) => {
      if ((event.inputType ?? "insertReplacementText") === "insertReplacementText") add(event);
    });
    this.node = el(
      "form.picker",
      { onsubmit: add },
      this.#field.node,
      this.#chips,
      this.#status.node,
    );
  }

  get references() {
    return this.people.map(({ reference }) => reference);
  }

  set(people) {
    this.people = people;
    fill(
      this.#chips,
      people.map((person) => this.#chip(person)),
    );
  }

  /** Add whoever is named in the field. */
  async takeTyped() {
    if (!this.#field.input.value.trim()) return;
    const person = await this.#field.person();
    this.#field.clear();
    if (!this.references.includes(person.reference)) this.set([...this.people, person]);
    this.#onChange();
  }

  async refresh() {
    const asked = this.people;
    const found = await Promise.all(this.references.map((name) => get("name", { name })));
    const still = found.filter(({ person }) => person).map(({ person }) => personOf(person));
    const labels = (people) => JSON.stringify(people.map(({ label }) => label));
    if (asked === this.people && labels(still) !== labels(asked)) this.set(still);
  }

  #chip(person) {
    const drop = () => {
      this.set(this.people.filter((other) => other !== person));
      this.#field.input.focus();
      this.#onChange();
    };
    const label = { "aria-label": `Take out ${person.label}` };
    return button("chip", [named(person.label), icon("close")], drop, label);
  }
}
