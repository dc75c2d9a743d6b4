// Shows the model's download, or why it could not load.

import { ask, sleep } from "./server.js";

const notice = document.getElementById("model");
const headline = notice.querySelector("[role=status]");
const bar = notice.querySelector("progress");
const detail = document.getElementById("model-detail");

const HEADLINES = {
  loading: "Getting the model ready. You can add photos now; they will wait for it.",
  downloading: "Downloading the model, just this once. You can add photos now; they will wait for it.",
  failed: "The model could not be loaded. snoot tries again with the next photo.",
};
const megabytes = (bytes) => Math.round(bytes / 1e6);

function show({ model, download, error }) {
  notice.hidden = model === "ready";
  notice.classList.toggle("problem", model === "failed");
  bar.hidden = model === "failed";
  // A screen reader speaks every change, even to the same words.
  if (headline.textContent !== HEADLINES[model]) headline.textContent = HEADLINES[model] ?? "";
  if (download) {
    const { name, arrived_bytes: arrived, total_bytes: total } = download;
    bar.value = arrived / total;
    detail.textContent = `${name}: ${megabytes(arrived)} of ${megabytes(total)} MB`;
  } else {
    bar.removeAttribute("value");
    detail.textContent = error ?? "";
  }
}

for (;;) {
  const health = await ask("/api/health").then(
    (response) => response.json(),
    (problem) => ({ model: "failed", error: problem.message }),
  );
  show(health);
  if (health.model === "ready") break;
  await sleep(health.model === "failed" ? 2 : 0.5);
}
