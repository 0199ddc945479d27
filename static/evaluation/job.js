// Opens a run's results as soon as `activity.js` brings the news that it has finished.

new MutationObserver(() => {
  const results = document.getElementById("finished");
  if (results) location.replace(results.href);
}).observe(document.getElementById("job").parentElement, { childList: true });
