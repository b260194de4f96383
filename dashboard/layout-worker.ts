// A large graph takes seconds to lay out, and the page must answer meanwhile.
import { layOut, type Shape } from './layout.ts';

addEventListener('message', ({ data }: MessageEvent<Shape>) => postMessage(layOut(data)));
