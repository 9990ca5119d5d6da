// A notice board on the real Socket.IO. It prints its address. The page is the first argument.
import { createServer } from 'node:http';
import { Server } from 'socket.io';

const notices = ['The reading room is closed on Monday.'];
const server = createServer((_, answer) => answer.setHeader('Content-Type', 'text/html').end(process.argv[2]));
const io = new Server(server);
io.on('connection', socket => {
  socket.emit('notices', notices);
  socket.on('notice:add', (text, done) => { io.emit('notices', (notices.push(text), notices)); done?.({ id: notices.length }); });
});
server.listen(0, '127.0.0.1', () => process.stdout.write(`http://127.0.0.1:${server.address().port}\n`));
