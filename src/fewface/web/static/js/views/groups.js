// The groups of faces without a name, each to be named, merged or ignored in one step.

import { get } from "../api.js";
import * as decisions from "../decisions.js";
import { el, named } from "../dom.js";
import { button, emptyCard } from "../feedback.js";
import { PagedList } from "../lists.js";
import { nameForm } from "../naming.js";
import { labelOf, personOf } from "../people.js";
import { scannedFace } from "../pictures.js";
import { counted } from "../words.js";

const PAGE = 12;

/** `report` is given a promise of what was done. */
export function groupAnswers({ id, likely }, report) {
  const agree = () => report(decisions.confirm([id], personOf(likely)));
  const name = async (person) => {
    const saving = decisions.confirm([id], person);
    await saving;
    report(saving);
  };
  return el(
    "div.group-answers",
    nameForm("Name", { placeholder: "Who is this?", "aria-label": "Who is this?" }, name),
    likely && button("plain", el("span", "It is ", named(labelOf(likely))), agree),
    button("plain", "Ignore all", () => report(decisions.ignore([id]))),
  );
}

export const groupList = ({ onOpen, report }) =>
  new PagedList("ul.groups", {
    size: PAGE,
    async load(page) {
      const { total, groups } = await get("groups", page);
      return { total, items: groups };
    },
    key: (group) => group.id,
    look: ({ size, faces, likely }) => [size, faces, likely && labelOf(likely)],
    draw: (group) =>
      el(
        "li.card",
        groupAnswers(group, report),
        button(
          "group",
          [
            el(
              "span.faces",
              group.faces.map((id) => scannedFace(id)),
            ),
            el("span", `See all ${counted(group.size, "face")}`),
          ],
          () => onOpen(group),
        ),
      ),
    empty: () => emptyCard("tick", "No face without a name recurs"),
  });
