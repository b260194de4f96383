// A large graph takes seconds to lay out, and the page must answer meanwhile.
import { type GraphShape, layOut } from './layout.ts';

addEventListener('message', ({ data }: MessageEvent<GraphShape>) => postMessage(layOut(data)));
