// Who is in the scanned photos, with the face that shows it.

import { get, saveBlob } from "../api.js";
import { openDialog } from "../dialogs.js";
import { el, fill, icon, named } from "../dom.js";
import { Status, button, waiting } from "../feedback.js";
import { GrowingList } from "../lists.js";
import { Loader } from "../loader.js";
import { labelOf, personOf } from "../people.js";
import { scannedFace } from "../pictures.js";
import { follow } from "../store.js";
import { counted, number } from "../words.js";
import { openPhoto } from "./photo.js";

const STATUSES = {
  present: ["Present", "known"],
  suggested: ["Only suggested", "choice"],
  absent: ["Absent", "muted"],
};

export function openAttendance(path) {
  const status = new Status();
  const counts = el("div", waiting("Counting"));
  const rows = new GrowingList("ul.rows.attendance", {
    key: (row) => personOf(row).reference,
    look: (row) => [labelOf(row), row.status, row.files, row.face?.id, row.days],
    draw: presence,
  });
  const loader = new Loader({
    load: () => get("attendance", { path }).finally(() => fill(counts)),
    draw({ people, unknown }) {
      const parts = Object.entries(STATUSES).map(
        ([key, [word]]) =>
          `${number(people.filter((row) => row.status === key).length)} ${word.toLowerCase()}`,
      );
      fill(counts, el("p", `${parts.join(", ")}; ${counted(unknown, "unknown face")}.`));
      rows.set(people);
    },
  });
  const save = (label, name, query) =>
    button("plain", [icon("download"), label], () =>
      status.run("Saving", async () =>
        saveBlob(await get("attendance.csv", { path, ...query }), name),
      ),
    );
  const { closed } = openDialog(
    "medium",
    "Attendance",
    counts,
    loader.status.node,
    el("div.scroller", rows.node),
    status.node,
    el(
      "div.actions.end",
      save("Save as CSV", "attendance.csv"),
      save("Save by day", "attendance-by-day.csv", { by_day: true }),
    ),
  );
  follow(() => loader.refresh(), closed);
  loader.refresh();
}

function presence(row) {
  const { face, files, status } = row;
  const [word, style] = STATUSES[status];
  const days = Object.keys(row.days).filter(
    (day) => row.days[day] === "present" && day !== "undated",
  );
  const show = () => openPhoto(face.file_id, { faceId: face.id });
  return el(
    "li",
    face?.id
      ? button("bare", scannedFace(face.id), show, { "aria-label": "Show the photo" })
      : el("span.face"),
    el(
      "div.grow",
      el("strong", named(labelOf(row))),
      files > 0 && el("p.muted.fine", [`In ${counted(files, "photo")}`, ...days].join(" · ")),
    ),
    el(`strong.${style}`, word),
  );
}
