// Chooses among pictures and words that were made beforehand. It computes and draws nothing.
"use strict";

const pictures = JSON.parse(document.getElementById("pictures").textContent);
for (const image of document.images) pictures[image.dataset.first] = image.src;

for (const section of document.querySelectorAll("section")) {
  const slider = section.querySelector("input");
  const texts = slider ? JSON.parse(slider.dataset.texts) : [];
  // A table has a row for each value of the slider, with a picture for each angle that was drawn.
  const panels = [...section.querySelectorAll("img")].map((image) => [image, JSON.parse(image.dataset.pictures)]);
  let value = slider ? Number(slider.defaultValue) : 0;
  let angle = 0;

  function show() {
    if (!panels.some(([, table]) => table[value].length > 1)) angle = 0;
    for (const [image, table] of panels) {
      const source = pictures[table[value][angle] ?? table[value][0]];
      if (image.src !== source) image.src = source;
      const hint = image.classList.contains("turns") ? " The left and right arrow keys turn it." : "";
      image.alt = JSON.parse(image.dataset.alts)[value] + hint;
    }
    for (const words of section.querySelectorAll("[data-at]")) {
      words.hidden = !words.dataset.at.split(" ").includes(String(value));
    }
    if (slider) {
      slider.value = value;
      slider.setAttribute("aria-valuetext", texts[value]);
      section.querySelector(".value").textContent = texts[value];
    }
  }

  function makeTurnable(image, table, angles) {
    function turnTo(wanted) {
      const turning = [...table.keys()].filter((row) => table[row].length > 1);
      value = turning.reduce((best, row) => (Math.abs(row - value) < Math.abs(best - value) ? row : best));
      angle = ((wanted % angles) + angles) % angles;
      show();
    }

    let grip = null;
    image.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      grip = { x: event.clientX, angle, moved: 0 };
      image.setPointerCapture(event.pointerId);
    });
    image.addEventListener("pointermove", (event) => {
      if (!grip) return;
      const moved = Math.round(((grip.x - event.clientX) / image.clientWidth) * angles * 0.75);
      if (moved !== grip.moved) turnTo(grip.angle + (grip.moved = moved));
    });
    image.addEventListener("lostpointercapture", () => (grip = null));
    image.addEventListener("keydown", (event) => {
      const wanted = { ArrowLeft: angle + 1, ArrowRight: angle - 1, Home: 0 }[event.key];
      if (wanted === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      turnTo(wanted);
    });
    image.classList.add("turns");
    image.tabIndex = 0;
    image.draggable = false;
    section.querySelector("figcaption").hidden = false;
  }

  for (const [image, table] of panels) {
    const angles = Math.max(...table.map((row) => row.length));
    if (angles > 1) makeTurnable(image, table, angles);
  }
  if (slider) {
    slider.disabled = false;
    slider.addEventListener("input", () => {
      value = Number(slider.value);
      show();
    });
  }
  show();
}
