// The step between dropping photos and enrolling them: who is in each group?

import { el, fill } from "../dom.js";
import { Status, button, growingList } from "../feedback.js";
import { byFileName } from "../files.js";
import { nameField } from "../naming.js";
import { thumbnail } from "../pictures.js";
import { counted, number } from "../words.js";

const MOST_THUMBNAILS = 4;

/** A form that calls `done` with every pick and its name, or with nothing if it is cancelled. */
export function review(groups, done) {
  const form = el("form.card.stack.review", { onsubmit: submit });
  const status = new Status();

  function submit(event) {
    event.preventDefault();
    if (!groups.some(({ name }) => name.trim()))
      return status.fail(new Error("Type a name first."));
    done(
      groups.flatMap(({ name, picks }) => picks.map((pick) => ({ ...pick, name: name.trim() }))),
    );
  }

  function splitByFile() {
    groups = byFileName(groups[0].picks);
    draw();
    form.querySelector("input").focus();
  }

  function draw() {
    const photos = groups.reduce((sum, { picks }) => sum + picks.length, 0);
    const isOne = groups.length === 1;
    fill(
      form,
      el(
        "div",
        el("h2", isOne ? "Who is this?" : `Check these ${number(groups.length)} names`),
        !isOne && el("p.muted", "Photos with no name are left out."),
      ),
      growingList("ul.rows", groups, row),
      status.node,
      el(
        "div.actions",
        el("button.primary", `Enrol ${counted(photos, "photo")}`),
        button("plain", "Cancel", () => done()),
        isOne &&
          photos > 1 &&
          button("quiet", "Different people? Name each by its file", splitByFile),
      ),
    );
  }

  draw();
  return form;
}

function row(group) {
  const { picks } = group;
  const field = nameField({
    value: group.name,
    placeholder: "Name",
    "aria-label": `Name for ${picks[0].path.join("/")}`,
    oninput: () => (group.name = field.value),
  });
  return el(
    "li",
    field,
    el(
      "div.faces.small",
      picks.slice(0, MOST_THUMBNAILS).map(({ file }) => thumbnail(file)),
    ),
    el("span.muted", counted(picks.length, "photo")),
  );
}
