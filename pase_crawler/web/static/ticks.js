// Tick all or none without loading the page again.
for (const link of document.querySelectorAll("[data-tick]")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    for (const box of document.querySelectorAll("[name=work]:enabled")) box.checked = link.dataset.tick === "all";
  });
}
