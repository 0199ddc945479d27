// Draws every canvas that has a `data-chart`, in the page's own colours. See `Chart.plot`.

const { Chart } = window;

const SHAPES = ["circle", "rectRot", "triangle", "rect"];
const COLOURS = 6;
const BAR_PIXELS = 16;
const POINT_RADIUS = 3;
const DASHES = [5, 4];
const FORMATS = {
  percent: new Intl.NumberFormat("en", { style: "percent", maximumFractionDigits: 1 }),
  number: new Intl.NumberFormat("en", { maximumSignificantDigits: 4 }),
  count: new Intl.NumberFormat("en"),
};

const styles = getComputedStyle(document.body);

const colour = (name) => styles.getPropertyValue(`--${name}`).trim();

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
    return { ...common, type: "logarithmic", suggestedMax: 1, afterBuildTicks, ticks: { callback } };
  }
  const beginAtZero = spec.kind === "percent";
  const precision = spec.kind === "count" ? 0 : undefined;
  return { ...common, beginAtZero, type: "linear", ticks: { callback, precision, maxTicksLimit: 7 } };
}

// Options are plain values: Chart.js would resolve a function anew for each point, which is slow.
function dataset({ label, points }, index, { kind }) {
  const tint = colour(`series-${(index % COLOURS) + 1}`);
  const crowded = points.length > 24;
  const common = {
    label,
    data: points,
    borderColor: tint,
    backgroundColor: tint,
    hoverBorderColor: tint,
    hoverBackgroundColor: tint,
    borderWidth: 2,
    borderDash: index >= COLOURS ? [6, 3] : [],
    pointStyle: SHAPES[index % SHAPES.length],
    pointRadius: crowded ? 0 : POINT_RADIUS,
    pointHoverRadius: 7,
    clip: false,
  };
  const dots = crowded ? { pointRadius: 2.5, backgroundColor: `${tint}88` } : { pointRadius: 5 };
  const particular = {
    bar: { borderWidth: 0, pointStyle: "rect" },
    scatter: { borderWidth: 0, ...dots },
    histogram: { stepped: true, fill: true, backgroundColor: `${tint}44`, pointStyle: "rect" },
  };
  return { ...common, ...particular[kind] };
}

/** A dashed line that is in the legend, but has no points of its own. */
function guide(label, data = []) {
  const hidden = { pointRadius: 0, pointHoverRadius: 0, pointStyle: "line" };
  const line = { borderColor: colour("muted"), borderWidth: 1, borderDash: DASHES };
  return { type: "line", label, data, isGuide: true, ...line, ...hidden };
}

/** A line across the whole chart, at the plot's baseline. */
const baseline = ({ y: value }) => ({
  id: "baseline",
  afterDatasetsDraw({ ctx, scales, options, chartArea: { left, right, top, bottom } }) {
    const bars = options.indexAxis === "y";
    const at = scales[bars ? "x" : "y"].getPixelForValue(value);
    ctx.save();
    ctx.strokeStyle = colour("text");
    ctx.lineWidth = 1;
    ctx.setLineDash(DASHES);
    ctx.beginPath();
    ctx.moveTo(...(bars ? [at, top] : [left, at]));
    ctx.lineTo(...(bars ? [at, bottom] : [right, at]));
    ctx.stroke();
    ctx.restore();
  },
});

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
  const measure = (label) =>
    label === plot.y.label || plot.y.shared ? label : `${label} · ${plot.y.label}`;
  return {
    // Where points coincide, one of each series is enough.
    filter: ({ dataset }, index, items) => !dataset.isGuide && items[index - 1]?.dataset !== dataset,
    backgroundColor: colour("surface"),
    borderColor: colour("line-strong"),
    borderWidth: 1,
    titleColor: colour("text"),
    bodyColor: colour("text"),
    multiKeyBackground: "transparent",
    caretPadding: 8,
    usePointStyle: true,
    boxPadding: 4,
    callbacks: {
      title: ([item]) => (item ? [item.raw.name, place(item.raw)].filter(Boolean) : ""),
      label: ({ raw, dataset }) => `${measure(dataset.label)}: ${written(raw.y, plot.y)}${range(raw)}`,
    },
  };
}

function draw(canvas) {
  const plot = JSON.parse(canvas.dataset.chart);
  const datasets = plot.series.map((series, index) => dataset(series, index, plot));
  const points = plot.series.flatMap((series) => series.points);
  const bars = plot.kind === "bar";
  const grouped = points.length > plot.names.length;
  if (bars) {
    const height = 90 + plot.names.length * (BAR_PIXELS * (grouped ? datasets.length : 1) + 8);
    canvas.parentElement.style.height = `${height}px`;
  }
  if (plot.diagonal) datasets.push(guide(plot.diagonal, [0, 1].map((x) => ({ x, y: x }))));
  if (plot.baseline) {
    datasets.push(guide(`${plot.baseline.label}: ${written(plot.baseline.y, plot.y)}`));
  }
  const highest = Math.max(plot.baseline?.y ?? 0, ...points.map((p) => p.interval?.[1] ?? 0));
  // A whisker on the first point would be lost in the y axis.
  const x = { ...axis(plot.x), ...(plot.x.kind === "count" && { offset: Boolean(points[0].interval) }) };
  const y = { ...axis(plot.y), beginAtZero: true, suggestedMax: highest || undefined };
  Chart.getChart(canvas)?.destroy();
  new Chart(canvas, {
    type: plot.kind === "histogram" ? "line" : plot.kind,
    data: { labels: plot.names, datasets },
    plugins: plot.baseline ? [intervals, baseline(plot.baseline)] : [intervals],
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
          labels: {
            usePointStyle: true,
            boxWidth: 8,
            boxHeight: 8,
            filter: ({ text }) => text !== plot.y.label,
          },
        },
      },
    },
  });
}

function drawAll() {
  Chart.defaults.color = colour("muted");
  Chart.defaults.font.family = styles.fontFamily;
  document.querySelectorAll("[data-chart]").forEach(draw);
}

/** Enlarge the points with this name, on every chart. */
export function highlight(name) {
  for (const chart of Object.values(Chart.instances)) {
    for (const series of chart.data.datasets.filter(({ data }) => data[0]?.name)) {
      series.pointRadius = series.data.map((point) => (point.name === name ? 8 : POINT_RADIUS));
    }
    chart.update();
  }
}

drawAll();
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawAll);
