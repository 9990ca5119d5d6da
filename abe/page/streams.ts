// Ends an answer with an error once its bytes are read, as a lost connection does. Chromium's protocol cannot.

const addressesToCut = new Set<string>();
export const cutNext = (address: string) => addressesToCut.add(address).size;

export async function cutIfAsked(response: Response): Promise<Response> {
  if (!addressesToCut.delete(response.url)) return response;
  const chunks = [new Uint8Array(await response.arrayBuffer())];
  const pull = (stream: ReadableStreamDefaultController) =>
    (chunks.length ? stream.enqueue(chunks.pop()) : stream.error(new TypeError('network error')));
  return new Response(new ReadableStream({ pull }, { highWaterMark: 0 }), response);
}
