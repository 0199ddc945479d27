// Draws every canvas that has a `data-chart`, in the page's own colours. See `Table.plot`.

const { Chart } = window;

const SHAPES = ["circle", "rectRot", "triangle", "rect"];
const COLOURS = 6;
const BAR_PIXELS = 16;
const FORMATS = {
  percent: new Intl.NumberFormat("en", { style: "percent", maximumFractionDigits: 1 }),
  number: new Intl.NumberFormat("en", { maximumSignificantDigits: 4 }),
  count: new Intl.NumberFormat("en"),
};

let highlighted = null;

const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();

const written = (value, { kind }) => FORMATS[kind].format(value);

function axis(spec) {
  const common = {
    title: { display: spec.kind !== "text", text: spec.label },
    grid: { color: colour("line"), display: spec.kind !== "text" },
    border: { color: colour("line-strong") },
  };
  if (spec.kind === "text") return { ...common, type: "category", ticks: { autoSkip: false } };
  const callback = (value) => written(value, spec);
  if (spec.log) {
    const isRound = (value) => /^[13]e/.test(Number(value.toPrecision(6)).toExponential());
    const afterBuildTicks = (scale) => (scale.ticks = scale.ticks.filter((t) => isRound(t.value)));
    return { ...common, type: "logarithmic", afterBuildTicks, ticks: { callback } };
  }
  const beginAtZero = spec.kind === "percent";
  const precision = spec.kind === "count" ? 0 : undefined;
  return { ...common, beginAtZero, type: "linear", ticks: { callback, precision, maxTicksLimit: 7 } };
}

function dataset({ label, points }, index, plot) {
  const tint = colour(`series-${(index % COLOURS) + 1}`);
  const crowded = points.length > 24;
  const radius = plot.kind === "scatter" ? (crowded ? 2.5 : 5) : crowded ? 0 : 3;
  return {
    label,
    data: points,
    borderColor: tint,
    backgroundColor: plot.kind === "scatter" && crowded ? `${tint}88` : tint,
    borderWidth: plot.kind === "line" ? 2 : 0,
    borderDash: index >= COLOURS ? [6, 3] : [],
    pointStyle: plot.kind === "bar" ? "rect" : SHAPES[index % SHAPES.length],
    pointRadius: ({ raw }) => (highlighted && raw?.name === highlighted ? 8 : radius),
    pointHoverRadius: 7,
    clip: false,
  };
}

function diagonal(label) {
  const data = [0, 1].map((end) => ({ x: end, y: end, guide: true }));
  const borderColor = colour("line-strong");
  const hidden = { pointRadius: 0, pointHoverRadius: 0, pointStyle: "line" };
  return { type: "line", label, data, borderColor, borderWidth: 1, borderDash: [5, 4], ...hidden };
}

/** A whisker through each point or bar that has an interval. */
const intervals = {
  id: "intervals",
  afterDatasetDraw({ ctx, scales, data, options }, { index, meta }) {
    const { data: points, borderColor } = data.datasets[index];
    const bars = options.indexAxis === "y";
    ctx.save();
    ctx.strokeStyle = bars ? colour("text") : borderColor;
    ctx.lineWidth = 1;
    ctx.beginPath();
    points.forEach(({ interval }, at) => {
      if (!interval) return;
      const { x, y } = meta.data[at];
      const [low, high] = interval.map((end) => scales[bars ? "x" : "y"].getPixelForValue(end));
      ctx.moveTo(...(bars ? [low, y] : [x, low]));
      ctx.lineTo(...(bars ? [high, y] : [x, high]));
    });
    ctx.stroke();
    ctx.restore();
  },
};

function tooltip(plot) {
  const place = ({ x }) => (plot.x.kind === "text" ? x : `${plot.x.label}: ${written(x, plot.x)}`);
  const range = ({ interval }) =>
    interval ? ` (${interval.map((end) => written(end, plot.y)).join(" to ")})` : "";
  const series = (label) => (label === plot.y.label ? "" : `${label} · `);
  return {
    filter: ({ raw }, index) => !raw.guide && index < 6,
    usePointStyle: true,
    boxPadding: 4,
    callbacks: {
      title: ([item]) => (item ? [item.raw.name, place(item.raw)].filter(Boolean) : ""),
      label: ({ raw, dataset: { label } }) =>
        `${series(label)}${plot.y.label}: ${written(raw.y, plot.y)}${range(raw)}`,
    },
  };
}

function draw(canvas) {
  const plot = JSON.parse(canvas.dataset.chart);
  const datasets = plot.series.map((series, index) => dataset(series, index, plot));
  if (plot.diagonal) datasets.push(diagonal(plot.diagonal));
  const [x, y] = [axis(plot.x), { ...axis(plot.y), beginAtZero: true }];
  const points = plot.series.flatMap((series) => series.points);
  y.suggestedMax = Math.max(0, ...points.map(({ interval }) => interval?.[1] ?? 0)) || undefined;
  if (plot.x.kind === "count") x.offset = true;
  const bars = plot.kind === "bar";
  const grouped = points.length > plot.names.length;
  if (bars) {
    const height = 90 + plot.names.length * (BAR_PIXELS * (grouped ? datasets.length : 1) + 8);
    canvas.parentElement.style.height = `${height}px`;
  }
  Chart.getChart(canvas)?.destroy();
  new Chart(canvas, {
    type: plot.kind,
    data: { labels: plot.names, datasets },
    plugins: [intervals],
    options: {
      ...(bars
        ? { indexAxis: "y", parsing: { xAxisKey: "y", yAxisKey: "x" }, scales: { x: y, y: x } }
        : { scales: { x, y } }),
      datasets: { bar: { grouped } },
      animation: false,
      maintainAspectRatio: false,
      layout: { padding: { top: 8, right: 8 } },
      interaction: { mode: "nearest", intersect: false, axis: bars ? "y" : "xy" },
      plugins: {
        tooltip: tooltip(plot),
        legend: {
          display: datasets.length > 1,
          position: "bottom",
          labels: { usePointStyle: true, boxWidth: 8, boxHeight: 8 },
        },
      },
    },
  });
}

function drawAll() {
  Chart.defaults.color = colour("muted");
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  document.querySelectorAll("[data-chart]").forEach(draw);
}

/** Enlarge the points with this name, on every chart. */
export function highlight(name) {
  highlighted = name;
  for (const chart of Object.values(Chart.instances)) chart.update();
}

drawAll();
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawAll);
