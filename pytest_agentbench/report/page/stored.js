// The page as a file: it carries a line for each trial, and then one for each picture or file.
let packed;
const line = (number) => (packed ??= byId("details").textContent.split("\n"))[number];

const source = {
  isServed: false,
  running: () => null,
  async detail(trial) {
    const stream = new Blob([bytesOf(line(trial.number))]).stream();
    const detail = await new Response(stream.pipeThrough(new DecompressionStream("deflate"))).json();
    return { ...detail, asset: (number) => line(report.trials.length + number) };
  },
};

listen();
drawReport();
