function light(section, id) {
  for (const element of section.querySelectorAll(".on, .partner")) {
    element.classList.remove("on", "partner");
    element.style.removeProperty("--lit");
  }
  section.classList.toggle("pointing", Boolean(id));
  const status = section.querySelector(".status");
  status.textContent = "";
  if (!id) return;

  const word = (triplet) => section.querySelector(`.word[data-triplet="${triplet}"]`);
  for (const element of section.querySelectorAll(`[data-triplet="${id}"], [data-from="${id}"]`)) {
    element.classList.add("on");
  }
  const links = [...section.querySelectorAll(`[data-from="${id}"]`)].map((link) => link.dataset);
  links.sort((a, b) => b.weight - a.weight);
  for (const link of links) {
    word(link.to).classList.add("partner");
    word(link.to).style.setProperty("--lit", link.weight / links[0].weight);
  }
  const named = (link) => `${word(link.to).dataset.name} ${Math.round(100 * link.weight)}%`;
  const partners = links.slice(0, 3).map(named).join(", ") || "no triplet in particular";
  status.textContent = `${word(id).dataset.name} aligns with ${partners}`;
}

for (const section of document.querySelectorAll("section")) {
  const point = (event) => light(section, event.target.closest("[data-triplet]")?.dataset.triplet);
  section.addEventListener("mouseover", point);
  section.addEventListener("focusin", point);
  section.addEventListener("mouseleave", () => light(section));
}

document.querySelector(".filters")?.addEventListener("input", ({ currentTarget: filters }) => {
  const wanted = (name) => filters.querySelector(`[name=${name}]`)?.value ?? "";
  const words = wanted("words").toLowerCase().split(/\s+/);
  const sections = [...document.querySelectorAll("section")];
  for (const section of sections) {
    const text = [...section.querySelectorAll(".text")].map((x) => x.textContent.toLowerCase()).join(" ");
    const fits = (name) => ["", section.dataset[name]].includes(wanted(name));
    section.hidden = !(fits("gold") && fits("predicted") && words.every((word) => text.includes(word)));
  }
  filters.querySelector("output").value = `${sections.filter((x) => !x.hidden).length} of ${sections.length}`;
});
