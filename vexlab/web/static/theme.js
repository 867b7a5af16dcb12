// Follows the system's light or dark, until the user chooses. It runs before the page is drawn.
const root = document.documentElement;
root.style.colorScheme = localStorage.getItem("theme") ?? "";

addEventListener("click", (event) => {
  if (event.target.id !== "theme") return;
  const usual = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.style.colorScheme = (root.style.colorScheme || usual) === "dark" ? "light" : "dark";
  localStorage.setItem("theme", root.style.colorScheme);
});
