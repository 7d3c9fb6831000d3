// Offering the pretrained weights. Nothing is downloaded unasked.

import { openDialog } from "./dialogs.js";
import { el } from "./dom.js";
import { Status, announce, button } from "./feedback.js";
import { JobBar, ended, startJob } from "./jobs.js";
import { follow, store } from "./store.js";

let wasDeclined = false;

/** Before the gallery is first made. Resolves to whether to go on. */
export async function readyToStart() {
  if (!store.summary.offer_weights || wasDeclined) return true;
  const answer = await offerWeights("Go on without");
  wasDeclined = answer === false;
  return answer !== undefined;
}

/** Resolves to whether they were installed; undefined if the question was dismissed. */
export function offerWeights(refusal) {
  const [status, bar] = [new Status(), new JobBar()];
  const size = `${Math.round(store.summary.weights_bytes / 1e6)} MB`;
  const download = () =>
    status.run("", async () => {
      actions.inert = true;
      const job = await startJob("weights")
        .then(ended)
        .finally(() => (actions.inert = false));
      if (job?.state !== "done") throw new Error(job?.error ?? "The download was stopped.");
      close(true);
      announce("The pretrained weights are installed.");
    });
  const actions = el(
    "div.actions.end",
    button("plain", refusal, () => close(false)),
    button("primary", `Download ${size}`, download, { autofocus: true }),
  );
  const { close, closed } = openDialog(
    "narrow",
    "Use pretrained weights?",
    el("p", "They name far more people in everyday photos, and find more faces."),
    el("p.muted", "YuNet and SFace come once from OpenCV's model zoo. No photo is sent anywhere."),
    bar.node,
    status.node,
    actions,
  );
  follow(() => bar.draw(), closed);
  return closed;
}
