// The ways that photos arrive: chosen, dropped, pasted or taken. Each becomes { file, name }.

const chooser = document.getElementById("choose");
const suffixes = chooser.accept.split(",");
const named = (file) => ({ file, name: file.name });

/** The photos under a dropped folder, by their paths in it. */
async function* walk(entry) {
  if (entry.isFile) {
    const name = entry.name.toLowerCase();
    if (!suffixes.some((suffix) => name.endsWith(suffix))) return;
    yield { file: await new Promise(entry.file.bind(entry)), name: entry.fullPath.slice(1) };
    return;
  }
  const reader = entry.createReader();
  const children = [];
  // A folder is read a hundred entries at a time.
  for (let some; (some = await new Promise(reader.readEntries.bind(reader))).length; ) {
    children.push(...some.filter((child) => !child.name.startsWith(".")));
  }
  children.sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
  for (const child of children) yield* walk(child);
}

async function dropped(transfer, most) {
  // These are readable only until the first await.
  const items = [...transfer.items].filter((item) => item.kind === "file");
  const photos = [];
  for (const [entry, file] of items.map((item) => [item.webkitGetAsEntry(), item.getAsFile()])) {
    for await (const photo of entry?.isDirectory ? walk(entry) : [named(file)]) {
      if (photos.push(photo) > most) return photos;
    }
  }
  return photos;
}

async function takeWithWebcam() {
  const dialog = document.getElementById("camera");
  const video = dialog.querySelector("video");
  video.srcObject = await navigator.mediaDevices.getUserMedia({ video: { width: 1920 } });
  await video.play();
  const canvas = new OffscreenCanvas(video.videoWidth, video.videoHeight);
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((closed) => dialog.addEventListener("close", closed, { once: true }));
  canvas.getContext("2d").drawImage(video, 0, 0);
  for (const track of video.srcObject.getTracks()) track.stop();
  if (dialog.returnValue !== "take") return null;
  const shot = await canvas.convertToBlob({ type: "image/jpeg", quality: 0.92 });
  return named(new File([shot], "camera.jpg"));
}

/** Call `receive` with each batch. A folder is read only until it passes `most` photos. */
export function onPhotos(receive, complain, most) {
  for (const button of document.querySelectorAll("[data-opens]")) {
    const input = document.getElementById(button.dataset.opens);
    button.addEventListener("click", () => input.click());
    input.addEventListener("change", () => {
      receive([...input.files].map(named));
      input.value = "";
    });
  }

  document.addEventListener("paste", ({ clipboardData: { files } }) => {
    if (files.length) receive([...files].map(named));
  });

  const highlight = (on) => document.body.classList.toggle("dragging", on);
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    highlight(true);
  });
  document.addEventListener("dragleave", () => highlight(false));
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    highlight(false);
    dropped(event.dataTransfer, most).then(receive, (problem) => complain(problem.message));
  });

  // Browsers lend the camera to a page on this computer, but not to one across a network.
  const webcam = document.getElementById("webcam");
  webcam.hidden = !navigator.mediaDevices;
  webcam.addEventListener("click", () =>
    takeWithWebcam().then(
      (photo) => photo && receive([photo]),
      (problem) => complain(`The camera could not be used: ${problem.message}.`),
    ),
  );
}
