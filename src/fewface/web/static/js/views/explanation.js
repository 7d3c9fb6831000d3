// One of Identify's photos in full: its boxes, and the verdict on the face that is chosen.

import { el, fill, named } from "../dom.js";
import { CROPPED, SMALL_FACES } from "../dropzone.js";
import { button, catchFocus, waiting } from "../feedback.js";
import { Loader } from "../loader.js";
import { labelOf } from "../people.js";
import { inlineFace, thumbnail } from "../pictures.js";
import { Scene } from "../scene.js";
import { store } from "../store.js";
import { sendPhoto } from "../uploads.js";
import { span } from "../words.js";
import { nameless, verdict } from "./verdict.js";

export class Explanation {
  photo = null;
  #turn = 0;
  #stamp;
  #place = 0;
  #onAnswer;
  #detail = el("div.detail");
  #loader = new Loader({
    key: () => [store.peopleStamp, this.#turn],
    load: () => this.#load(),
    draw: (answer) => this.#draw(answer),
  });
  node = el("div.stack.loose", this.#loader.status.node, this.#detail);

  /** `onAnswer` hears that the photo has been given its faces or its problem. */
  constructor(onAnswer) {
    this.#onAnswer = onAnswer;
  }

  show(photo) {
    this.photo = photo;
    this.#place = 0;
    this.#turn++;
    fill(this.#detail, photo && el("div.card.empty", waiting("Looking for faces")));
    this.refresh();
  }

  lookAgain(options) {
    if (this.photo) this.show(Object.assign(this.photo, { options, stamp: undefined }));
  }

  refresh() {
    // Until the new answer comes, the old one's names must be neither read nor acted on.
    if (this.#stamp !== store.peopleStamp) this.#detail.classList.add("outdated");
    this.#loader.refresh();
  }

  async #load() {
    const [photo, stamp] = [this.photo, store.peopleStamp];
    try {
      return (
        photo && {
          stamp,
          problem: null,
          ...(await sendPhoto("explain", photo.file, photo.options)),
        }
      );
    } catch (problem) {
      if (!problem.isAboutOnePhoto) throw problem;
      return { stamp, problem, faces: null };
    }
  }

  #draw(answer) {
    this.#detail.classList.remove("outdated");
    if (!answer) return;
    const { stamp, faces, problem } = answer;
    const hadFocus = this.#detail.contains(document.activeElement);
    this.#stamp = stamp;
    Object.assign(this.photo, { stamp, faces, problem });
    if (problem) this.#drawFailure(problem);
    else this.#drawFaces(answer);
    if (hadFocus)
      catchFocus(this.#detail.querySelector("button.tab[aria-pressed=true], button.plain"));
    this.#onAnswer();
  }

  #drawFaces(answer) {
    const { faces, is_video: isVideo } = answer;
    const { file, options, path } = this.photo;
    const panel = el("div.panel");
    const select = (place) => {
      this.#place = place;
      scene.select(place);
      tabs.forEach((tab, other) => (tab.ariaPressed = String(other === place)));
      fill(
        panel,
        verdict(faces[place], !isVideo && { file, options: { ...options, face: place + 1 } }),
      );
    };
    const marks = faces.map((face) => ({
      box: face.box,
      label: face.name === null ? nameless(face) : labelOf(face),
      style: face.name === null ? "unknown" : "known",
      isMinor: face.name === null,
    }));
    const tabs = marks.map(({ label, style }, place) => {
      const text = el(
        "span.grow",
        el(`strong.${style}`, named(label)),
        el("small", span(faces[place])),
      );
      return button(
        "tab",
        [el("small.figure", place + 1), inlineFace(faces[place].portrait, ""), text],
        () => select(place),
      );
    });
    const scene = new Scene(answer, { onPick: select });
    const list = el(
      "ul.face-list.across",
      tabs.map((tab) => el("li", tab)),
    );
    fill(
      this.#detail,
      el("figure.card.stack.tight", scene.node, list, el("figcaption", path)),
      panel,
    );
    scene.mark(isVideo ? [] : marks);
    select(Math.min(this.#place, faces.length - 1));
  }

  #drawFailure(problem) {
    const { file, path, options } = this.photo;
    const retry = (label, others) =>
      options !== others && button("plain", label, () => this.lookAgain(others));
    const remedies = [
      retry("Use as a cropped face", CROPPED),
      retry("Look for small faces", SMALL_FACES),
    ];
    fill(
      this.#detail,
      el(
        "div.card.empty",
        thumbnail(file),
        el("strong", path),
        el("p.notice.error", { role: "alert" }, problem.message),
        problem.cause === "no-face" && el("div.actions", remedies),
      ),
    );
  }
}
