/** How the gateway tells a room or a queue whose token it has checked. */
export const PLAYER_HEADER = "X-Player";

export function accept(ctx: DurableObjectState, request: Request): { socket: WebSocket; response: Response } {
  const { 0: client, 1: socket } = new WebSocketPair();
  ctx.setWebSocketAutoResponse(new WebSocketRequestResponsePair("ping", "pong"));
  ctx.acceptWebSocket(socket);
  socket.serializeAttachment(request.headers.get(PLAYER_HEADER));
  return { socket, response: new Response(null, { status: 101, webSocket: client }) };
}

export function playerOf(socket: WebSocket): string {
  return socket.deserializeAttachment();
}

export function openSockets(ctx: DurableObjectState): WebSocket[] {
  return ctx.getWebSockets().filter((socket) => socket.readyState === WebSocket.OPEN);
}

export function send(sockets: WebSocket[], frame: object): void {
  const text = JSON.stringify(frame);
  for (const socket of sockets) socket.send(text);
}
