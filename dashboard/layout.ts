import { graphlib, layout, type Point } from '@dagrejs/dagre';

/** A graph with more tasks than this uses dagre's faster, rougher ranking. */
const MAX_TASKS_FOR_BEST_RANKING = 100;

export interface GraphShape {
  /** For each task, the indexes of the tasks that it waits for. */
  after: number[][];
  width: number;
  height: number;
}

/** A connected component of the task graph. A node's point is the task's top left corner. */
export interface Island {
  width: number;
  height: number;
  nodes: (Point & { task: number })[];
  edges: { from: number; to: number; points: Point[] }[];
}

/** Each island is laid out alone, which is quicker, and lets the page wrap them to its width. */
export function layOut({ after, width, height }: GraphShape): Island[] {
  const whole = new graphlib.Graph();
  for (const task of after.keys()) whole.setNode(String(task));
  for (const [task, others] of after.entries()) for (const other of others) whole.setEdge(String(other), String(task));

  return graphlib.alg.components(whole).map((names) => {
    const tasks = names.map(Number).sort((a, b) => a - b);
    const graph = new graphlib.Graph();
    const isLarge = tasks.length > MAX_TASKS_FOR_BEST_RANKING;
    graph.setGraph({
      rankdir: 'LR',
      nodesep: 10,
      edgesep: 4,
      ranksep: height,
      ranker: isLarge ? 'tight-tree' : 'network-simplex',
    });
    for (const task of tasks) graph.setNode(String(task), { width, height });
    for (const task of tasks) for (const other of after[task] ?? []) graph.setEdge(String(other), String(task), {});
    layout(graph);
    const corner = (task: number): Point => {
      const { x, y } = graph.node(String(task));
      return { x: x - width / 2, y: y - height / 2 };
    };
    return {
      width: graph.graph().width,
      height: graph.graph().height,
      nodes: tasks.map((task) => ({ task, ...corner(task) })),
      edges: graph.edges().map((edge) => {
        const from = Number(edge.v);
        const to = Number(edge.w);
        const start = corner(from);
        const end = corner(to);
        // dagre adds a bend in each rank and in each gap between ranks. Only those in ranks are needed to avoid tasks.
        const bends = (graph.edge(edge).points as Point[]).slice(1, -1).filter((_, at) => at % 2 === 1);
        const points = [
          { x: start.x + width, y: start.y + height / 2 },
          ...bends.flatMap(({ x, y }) => [
            { x: x - width / 2, y },
            { x: x + width / 2, y },
          ]),
          { x: end.x, y: end.y + height / 2 },
        ];
        return { from, to, points };
      }),
    };
  });
}
