// One person's dialog: their photos, their name and ID, merging and removal.

import { get } from "../api.js";
import { openDialog } from "../dialogs.js";
import { el, fill, icon, named } from "../dom.js";
import { movePhoto } from "../enrolling.js";
import { Status, announce, button, iconButton } from "../feedback.js";
import { GrowingList } from "../lists.js";
import { Loader } from "../loader.js";
import { merge } from "../merging.js";
import { askName } from "../naming.js";
import { goTo } from "../navigation.js";
import { holderOf, labelOf, ownersOf, personOf } from "../people.js";
import { storedFace } from "../pictures.js";
import { removePerson, removePhoto } from "../removing.js";
import { follow, store } from "../store.js";

const FACES_AT_ONCE = 18;
const ANCHORS = 20;

export const openPerson = (person) => new PersonDialog(person);

const labelled = (label, field) => el("label.stack.tight", el("small", label), field);

class PersonDialog {
  #person;
  #status = new Status();
  #name = el("input", { type: "text", required: true, autocomplete: "off", dir: "auto" });
  #id = el("input", { type: "text", autocomplete: "off" });
  #metadata = el("dl.metadata");
  #faces = new GrowingList(
    "ul.faces.removable",
    { key: (id) => id, draw: (id) => this.#face(id) },
    FACES_AT_ONCE,
  );
  #loader = new Loader({
    key: () => store.peopleStamp,
    load: () => this.#find(),
    draw: (person) => (person ? this.#draw(person) : this.close()),
  });

  constructor(person) {
    const show = (screen, subject) => () => goTo(screen, subject(personOf(this.#person)));
    const onsubmit = (event) => {
      event.preventDefault();
      this.#status.run("Saving", () => this.#save());
    };
    const { close, closed, label } = openDialog(
      "medium",
      "",
      store.summary.files > 0 &&
        el(
          "div.actions",
          button(
            "plain",
            [icon("photo"), "Photos they are in"],
            show("photos", (who) => ({ people: [who] })),
          ),
          button(
            "plain",
            [icon("tick"), "Review their faces"],
            show("review", (who) => ({ person: who, state: "suggested" })),
          ),
        ),
      this.#faces.node,
      el(
        "form.identity",
        { onsubmit },
        labelled("Name", this.#name),
        labelled("Your ID for them", this.#id),
        el("button.plain", "Save"),
      ),
      this.#metadata,
      this.#loader.status.node,
      this.#status.node,
      el(
        "div.spread.wrap",
        button(
          "plain",
          [icon("people"), "Merge with someone"],
          this.#doing(() => this.#askToMerge()),
        ),
        button(
          "plain.warning",
          [icon("bin"), "Remove person"],
          this.#doing(() => removePerson(this.#person)),
        ),
      ),
    );
    Object.assign(this, { close, label });
    this.#draw(person);
    follow(() => this.#loader.refresh(), closed);
  }

  #doing(work) {
    return () => this.#status.run("Working", work);
  }

  /** By name or, if that has changed, by their photos. */
  async #find() {
    const { person } = await get("name", { name: personOf(this.#person).reference });
    if (person) return person;
    const anchors = this.#person.photo_ids.slice(0, ANCHORS);
    const holder = holderOf(anchors, await ownersOf(anchors));
    return holder && get("person", { name: holder.reference });
  }

  #draw(person) {
    if (person.name !== this.#person?.name) this.#name.value = person.name;
    if (person.person_id !== this.#person?.person_id) this.#id.value = person.person_id ?? "";
    this.#id.required = person.person_id !== null;
    this.#person = person;
    fill(this.label, named(labelOf(person)));
    fill(
      this.#metadata,
      Object.entries(person.metadata).map(([key, value]) => [
        el("dt.muted", key),
        el("dd", typeof value === "string" ? value : JSON.stringify(value)),
      ]),
    );
    this.#faces.set(person.photo_ids);
  }

  #face(id) {
    const move = async () => {
      const who = await askName("Who is really in this photo?", "Continue", {
        pictures: [storedFace(id)],
      });
      if (who && (await movePhoto(id, who)))
        announce("The photo is moved to ", named(who.label), ".");
    };
    return el(
      "li",
      storedFace(id, `Photo ${id}`),
      el(
        "div.actions",
        button("quiet", "Move", this.#doing(move), { "aria-label": `Move photo ${id}` }),
        iconButton(
          "bin",
          `Remove photo ${id}`,
          this.#doing(() => removePhoto(id)),
        ),
      ),
    );
  }

  async #save() {
    const was = personOf(this.#person);
    const json = { name: this.#name.value, person_id: this.#id.value.trim() || null };
    try {
      const person = await store.change("PATCH", "person", {
        query: { name: was.reference },
        json,
      });
      this.#status.say("Saved as ", named(labelOf(person)), ".");
    } catch (error) {
      if (error.cause !== "name-taken" || json.person_id) throw error;
      await merge(this.#person, await get("person", { name: json.name }));
    }
  }

  async #askToMerge() {
    const title = ["Who else is ", named(labelOf(this.#person)), "?"];
    const who = await askName(title, "Continue", { mayBeNew: false });
    if (who?.reference === personOf(this.#person).reference)
      throw new Error("That is this person.");
    if (who) await merge(this.#person, await get("person", { name: who.reference }));
  }
}
