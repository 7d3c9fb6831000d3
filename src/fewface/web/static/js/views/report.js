// What became of each photo of an enrolment, with a remedy where there is one.

import { call } from "../api.js";
import { Batch } from "../batch.js";
import { el, fill, named } from "../dom.js";
import { CROPPED } from "../dropzone.js";
import { chooseFace, enrolFace } from "../enrolling.js";
import { Enrolment } from "../enrolment.js";
import { Status, button, catchFocus } from "../feedback.js";
import { GrowingList } from "../lists.js";
import { Loader } from "../loader.js";
import { storedFace, thumbnail } from "../pictures.js";
import { store } from "../store.js";
import { counted, number } from "../words.js";

const FACES_AT_ONCE = 120;

export class Report {
  #enrolment;
  #title = el("h2", { tabindex: -1 }, "Enrolling");
  #rows = new GrowingList("ul.rows.doubts", {
    key: (entry) => entry,
    look: (entry) => [entry.status, entry.photoId, this.#personOf(entry).label],
    draw: (entry) => this.#row(entry),
  });
  #faces = new GrowingList(
    "ul.faces.captioned",
    {
      key: (entry) => entry,
      look: (entry) => [entry.photoId, this.#personOf(entry).label],
      draw: (entry) => el("li", storedFace(entry.photoId), named(this.#personOf(entry).label)),
    },
    FACES_AT_ONCE,
  );
  #loader = new Loader({
    key: () => store.peopleStamp,
    load: () => this.#enrolment.follow(),
    draw: () => this.#draw(),
  });
  #isSending = false;
  #batch = new Batch({
    label: "Enrolling",
    isLostOnLeaving: true,
    left: () => this.#enrolment.unsent.length,
    step: async () => {
      this.#isSending = true;
      await this.#enrolment.sendPart();
      this.#draw();
    },
    rest: async () => {
      await store.refresh();
      this.#isSending = false;
      this.#draw();
      await this.#loader.reload();
    },
    drop: () => this.#enrolment.dropUnsent(),
  });
  node = el(
    "section.card.stack.report",
    this.#title,
    this.#batch.node,
    this.#loader.status.node,
    this.#rows.node,
    this.#faces.node,
  );

  constructor(groups, options, isByFile) {
    this.#enrolment = new Enrolment(groups, options, isByFile);
  }

  start() {
    this.#title.focus();
    this.#batch.run();
  }

  refresh() {
    return this.#isSending || this.#loader.refresh();
  }

  #personOf({ photoId, subject }) {
    return photoId ? this.#enrolment.owners.get(photoId) : subject.person;
  }

  #draw() {
    const { entries } = this.#enrolment;
    const having = (...statuses) => entries.filter(({ status }) => statuses.includes(status));
    const [added, already, skipped] = [
      having("added", "moved"),
      having("already"),
      having("skipped"),
    ];
    const counts = [
      `${counted(added.length, "photo")} added`,
      already.length && `${number(already.length)} already enrolled`,
      skipped.length && `${number(skipped.length)} skipped`,
    ];
    fill(this.#title, this.#isSending ? "Enrolling" : counts.filter(Boolean).join(", "));
    this.#rows.set([...skipped, ...added.filter((entry) => this.#reasonOf(entry)), ...already]);
    this.#faces.set(added);
    this.node.hidden = !entries.length;
    if (!this.#isSending) this.#batch.recount();
  }

  /** The server's words may hold the name that the person had then. */
  #reasonOf(entry) {
    const isCurrent = entry.wasPicked || entry.name === this.#personOf(entry).label;
    return entry.status === "added" && isCurrent && entry.reason;
  }

  #row(entry) {
    const status = new Status();
    const [label, remedy] = this.#remedyFor(entry) ?? [];
    const apply = () =>
      status.run("Working", async () => {
        await this.#loader.reload();
        if (!this.#enrolment.entries.includes(entry)) return;
        const outcome = await remedy(this.#personOf(entry));
        if (!outcome) return;
        this.#enrolment.record(entry, { ...outcome, reason: "" });
        await this.#loader.reload();
        catchFocus(this.#title);
      });
    const words =
      entry.status === "already"
        ? "It was enrolled already."
        : this.#reasonOf(entry) || entry.problem.message;
    return el(
      "li",
      entry.photoId ? storedFace(entry.photoId) : thumbnail(entry.file),
      el(
        "div.grow",
        el("strong", named(this.#personOf(entry).label)),
        el("small", entry.path),
        el("p.muted", words),
        status.node,
      ),
      label && button("plain", label, apply),
    );
  }

  #remedyFor({ file, photoId, wasPicked, problem }) {
    const { options } = this.#enrolment;
    const choose = async (person) => {
      const face = await chooseFace(file, person, options);
      return face && enrolFace(file, person, { ...options, face });
    };
    const swap = async (person) => {
      const outcome = await choose(person);
      if (outcome?.photo_id === photoId) return { ...outcome, status: "added" };
      if (outcome) await call("DELETE", `photos/${photoId}`);
      return outcome;
    };
    if (photoId) return wasPicked ? ["Choose another face", swap] : null;
    return {
      "several-faces": ["Choose the face", choose],
      "no-face": ["Use as a cropped face", (person) => enrolFace(file, person, CROPPED)],
      "enrolled-as-other": ["Move it", (person) => enrolFace(file, person, options)],
    }[problem.cause];
  }
}
