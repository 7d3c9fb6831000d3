// The step between dropping photos and enrolling them: who is in each? The server proposes names.

import { call, get } from "../api.js";
import { el, fill } from "../dom.js";
import { Status, button } from "../feedback.js";
import { GrowingList } from "../lists.js";
import { NameField } from "../naming.js";
import { thumbnail } from "../pictures.js";
import { readyToStart } from "../weights.js";
import { baseName, counted, number } from "../words.js";

const MOST_THUMBNAILS = 4;

/** Groups of {name, series, picks}, and a `note` if the folders could not be read as people. */
async function plan(picks, isByFile) {
  const json = { paths: [...new Set(picks.map(({ path }) => path))], by_file_name: isByFile };
  let planned;
  try {
    planned = await call("POST", "enrol/plan", { json });
  } catch (problem) {
    if (problem.cause !== "ambiguous-folders") throw problem;
    return { groups: [{ name: "", picks }], note: problem.message };
  }
  const byPath = Map.groupBy(picks, ({ path }) => path);
  const groups = [...Map.groupBy(planned, ({ name }) => name ?? "")].map(([name, own]) => ({
    name,
    series: own[0].series,
    picks: own.flatMap(({ path }) => byPath.get(path) ?? []),
  }));
  // Files that the plan cannot place by their names, such as pasted ones, may still be photos.
  return { groups: groups.length ? groups : [{ name: "", picks }] };
}

/**
 * A form that hands the groups with usable names to `enrol`, and keeps the others to be mended.
 * It calls `done` when none is left, or on Cancel.
 */
export async function planForm(picks, enrol, done) {
  let isByFile = false;
  let { groups, note } = await plan(picks, isByFile);
  const status = new Status();
  const header = el("div");
  const send = el("button.primary");
  const split = button("quiet", "Different people? Name each by its file", () =>
    status.run("Reading", async () => {
      ({ groups, note } = await plan(groups[0].picks, (isByFile = true)));
      draw();
      form.querySelector("input").focus();
    }),
  );
  const rows = new GrowingList("ul.rows", { key: (group) => group, look: () => 0, draw: row }, 25);
  const form = el(
    "form.card.stack.plan",
    { onsubmit },
    header,
    rows.node,
    status.node,
    el("div.actions", send, button("plain", "Cancel", done), split),
  );

  function draw() {
    const photos = groups.reduce((sum, { picks }) => sum + picks.length, 0);
    const title =
      groups.length === 1 ? "Who is this?" : `Check these ${number(groups.length)} names`;
    fill(header, el("h2", title), note && el("p.muted", note));
    send.textContent = `Enrol ${counted(photos, "photo")}`;
    split.hidden = groups.length > 1 || photos === 1;
    rows.set(groups);
  }

  function onsubmit(event) {
    event.preventDefault();
    status.run("Checking the names", async () => {
      const faults = [];
      for (const group of groups) faults.push(await faultOf(group));
      const ready = groups.filter((_, place) => !faults[place]);
      if (ready.length && !(await readyToStart())) return;
      groups = groups.filter((_, place) => faults[place]);
      if (ready.length) enrol(ready, isByFile);
      if (!groups.length) return done();
      draw();
      form.querySelector("input").focus();
      throw new Error(
        `${faults.find(Boolean)} These photos wait here until you name them or cancel.`,
      );
    });
  }

  draw();
  return form;
}

async function faultOf({ name }) {
  if (!name.trim()) return "A name is missing.";
  try {
    await get("name", { name });
  } catch (problem) {
    if (problem.status !== 422) throw problem;
    return problem.message;
  }
}

function row(group) {
  const { picks } = group;
  const field = new NameField({
    value: group.name,
    placeholder: "Name",
    "aria-label": `Name for ${picks[0].path}`,
    oninput: ({ target }) => (group.name = target.value),
  });
  return el(
    "li",
    field.node,
    el(
      "div.faces.small",
      picks.slice(0, MOST_THUMBNAILS).map(({ file }) => thumbnail(file)),
    ),
    el("span.muted", picks.length > 1 ? counted(picks.length, "photo") : baseName(picks[0].path)),
  );
}
