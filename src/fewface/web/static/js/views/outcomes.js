// What became of each photo of an enrolment, with a remedy where there is one.

import { change } from "../api.js";
import { el, fill, named } from "../dom.js";
import { CROPPED } from "../dropzone.js";
import { Status, button } from "../feedback.js";
import { chooseFace, enrolFace } from "../naming.js";
import { storedFace, thumbnail } from "../pictures.js";
import { counted, number } from "../words.js";

const LATEST_SHOWN = 24;

export class Outcomes {
  #counts = { added: 0, already: 0, skipped: 0 };
  #title = el("h2", { tabindex: -1 }, "Enrolling");
  #faces = el("ul.faces.captioned");
  #doubts = el("ul.rows.doubts");
  #next = el("a.button.plain", { href: "#identify", hidden: true }, "Identify a photo");
  node = el(
    "section.card.stack.outcomes",
    el("div.spread.wrap", this.#title, this.#next),
    this.#doubts,
    this.#faces,
  );

  focus() {
    this.#title.focus();
  }

  add(job, outcome) {
    const kind = outcome.status === "already" ? "already" : "added";
    const tile = el("li", storedFace(outcome.photo_id), el("span.caption", named(outcome.name)));
    this.#count(kind, 1);
    this.#faces.append(tile);
    if (this.#faces.children.length > LATEST_SHOWN) this.#faces.firstChild.remove();
    // A reason beside a success says how one of several faces was picked.
    if (!outcome.reason) return;
    this.#doubt(
      job,
      storedFace(outcome.photo_id),
      outcome.reason,
      "Choose another face",
      async () => {
        const chosen = await enrolChosenFace(job);
        if (!chosen) return;
        if (chosen.photo_id !== outcome.photo_id)
          await change("DELETE", `photos/${outcome.photo_id}`);
        tile.remove();
        this.#count(kind, -1);
        return chosen.photo_id === outcome.photo_id ? { ...outcome, reason: "" } : chosen;
      },
    );
  }

  skip(job, { message, cause }) {
    const { file, name, options } = job;
    const [label, remedy] =
      {
        "several-faces": ["Choose the face", () => enrolChosenFace(job)],
        "no-face": ["Use as a cropped face", () => enrolFace(file, name, CROPPED)],
        "enrolled-as-other": ["Move it", () => enrolFace(file, name, options)],
      }[cause] ?? [];
    this.#count("skipped", 1);
    this.#doubt(job, thumbnail(file), message, label, async () => {
      const outcome = await remedy();
      if (outcome) this.#count("skipped", -1);
      return outcome;
    });
  }

  finish() {
    if (!Object.values(this.#counts).some(Boolean)) this.node.remove();
  }

  #doubt(job, picture, message, label, remedy) {
    const status = new Status();
    const apply = () =>
      status.run("Working", async () => {
        const outcome = await remedy();
        if (!outcome) return;
        const next = row.nextSibling?.querySelector("button") ?? this.#title;
        row.remove();
        next.focus();
        this.add(job, outcome);
      });
    const about = el(
      "div.grow",
      el("strong", job.path.join("/")),
      el("p.muted", message),
      status.node,
    );
    const row = el("li", picture, about, label && button("plain", label, apply));
    this.#doubts.append(row);
  }

  #count(kind, step) {
    this.#counts[kind] += step;
    const { added, already, skipped } = this.#counts;
    const parts = [
      `${counted(added, "photo")} added`,
      already && `${number(already)} already enrolled`,
      skipped && `${number(skipped)} skipped`,
    ];
    fill(this.#title, parts.filter(Boolean).join(", "));
    this.#next.hidden = !(added + already);
  }
}

async function enrolChosenFace({ file, name, options }) {
  const face = await chooseFace(file, name, options);
  return face && enrolFace(file, name, { ...options, face });
}
