// One enrolment of many photos: sending them in parts, and knowing whose each is from then on.

import { get } from "./api.js";
import { holderOf, ownersOf, personOf } from "./people.js";
import { store } from "./store.js";
import { checkFile, sendPhotos, whySkipped } from "./uploads.js";

const PHOTOS_A_PART = 8;
const MOST_FILES = 2000;
// Of the largest upload, the share that photos may take beside the form's own bytes.
const ROOM = 0.98;
const ANCHORS = 10;

/**
 * An entry is a photo: its `subject`, and its `status`, which is "waiting", "crowded" or an
 * outcome's. A subject is a person, known by the `anchors` among their photos once they have any,
 * since a name may change. Its `person` is undefined if they were removed.
 */
export class Enrolment {
  owners = new Map();
  #isByFile;

  constructor(groups, options, isByFile) {
    this.options = options;
    this.#isByFile = isByFile;
    this.entries = groups.flatMap(({ name, series, picks }) => {
      const subject = {
        person: { reference: name, label: name, existing: false },
        anchors: [],
        series,
      };
      return picks.map((pick) => ({ ...pick, subject, status: "waiting" }));
    });
  }

  get unsent() {
    return this.entries.filter(({ status }) => status === "waiting" || status === "crowded");
  }

  dropUnsent() {
    const unsent = new Set(this.unsent);
    this.entries = this.entries.filter((entry) => !unsent.has(entry));
  }

  /** Photos of several faces go last and together, as `Gallery.enrol_named` asks. */
  async sendPart() {
    const waiting = this.unsent.filter(({ status }) => status === "waiting");
    let part = withinLimit(waiting.length ? this.#alike(waiting) : this.unsent);
    await this.#followSubjects(part);
    for (const entry of part) await checkFile(entry.file).catch((problem) => skip(entry, problem));
    part = part.filter(({ status, subject }) => status !== "skipped" && subject.person);
    if (!part.length) return;
    const names = part.map(({ subject, file }) => ({
      name: subject.person.reference,
      file: file.name,
    }));
    const query = { ...this.options, by_file_name: this.#isByFile, choose_faces: !waiting.length };
    try {
      const files = part.map(({ file }) => file);
      const outcomes = await sendPhotos("enrol/many", files, query, { names });
      part.forEach((entry, place) => {
        if (waiting.length && outcomes[place].cause === "several-faces") entry.status = "crowded";
        else this.record(entry, outcomes[place]);
      });
    } catch (problem) {
      if (!problem.isAboutOnePhoto) throw problem;
      part.forEach((entry) => skip(entry, problem));
    }
  }

  record(entry, outcome) {
    const { status, reason, photo_id: photoId } = outcome;
    if (status === "skipped") return skip(entry, whySkipped(outcome));
    const wasPicked = entry.status === "crowded" && Boolean(reason);
    Object.assign(entry, { status, photoId, wasPicked, reason, name: outcome.name });
    this.owners.set(photoId, personOf(outcome));
    entry.subject.anchors.push(photoId);
  }

  /** Learn what has become of the photos and their people. Those that were erased drop out. */
  async follow() {
    const subjects = new Set(
      this.entries.filter(({ photoId }) => !photoId).map(({ subject }) => subject),
    );
    for (const subject of subjects) await anchor(subject);
    await this.#followSubjects(
      this.entries.filter(({ photoId, wasPicked }) => !photoId || wasPicked),
    );
    const asked = new Set(this.entries.map(({ photoId }) => photoId).filter(Boolean));
    const owners = await ownersOf(asked);
    this.owners = new Map([...[...this.owners].filter(([id]) => !asked.has(id)), ...owners]);
    this.entries = this.entries.filter(({ photoId }) => !photoId || this.owners.get(photoId));
  }

  #alike([first, ...others]) {
    const key = ({ subject }) => (this.#isByFile ? subject.series : subject);
    const alike = [first, ...others.filter((entry) => key(entry) === key(first))];
    return this.#isByFile ? alike : alike.slice(0, PHOTOS_A_PART);
  }

  async #followSubjects(entries) {
    const subjects = [...new Set(entries.map(({ subject }) => subject))];
    const owners = await ownersOf(subjects.flatMap(({ anchors }) => anchors.slice(0, ANCHORS)));
    for (const subject of subjects.filter(({ anchors }) => anchors.length)) {
      subject.person = holderOf(subject.anchors.slice(0, ANCHORS), owners);
    }
    this.entries = this.entries.filter(({ photoId, subject }) => photoId || subject.person);
  }
}

/** Someone who was enrolled before is known by their older photos too. */
async function anchor(subject) {
  if (subject.isAnchored || !subject.person) return;
  const { person } = await get("name", { name: subject.person.reference }).catch((problem) => {
    if (problem.status !== 422) throw problem;
    return {};
  });
  if (!person) return;
  subject.anchors = [...new Set([...person.photo_ids.slice(0, ANCHORS), ...subject.anchors])];
  subject.isAnchored = true;
}

const skip = (entry, problem) => Object.assign(entry, { status: "skipped", problem });

/** The first entries that one request can carry, and always one. */
function withinLimit(entries) {
  let room = ROOM * store.summary.max_photo_bytes;
  return entries
    .slice(0, MOST_FILES)
    .filter(({ file }, place) => (room -= file.size) >= 0 || !place);
}
