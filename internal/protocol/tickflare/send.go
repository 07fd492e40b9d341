package tickflare

import "strconv"

// Ping is the keepalive, sent as text. The runtime answers it without waking the room.
const Ping = "ping"

// AppendCommand appends the frame of a command to dst. The caller sees to it that data is JSON.
func AppendCommand(dst []byte, id uint64, data []byte) []byte {
	dst = append(dst, `{"t":"cmd","id":`...)
	dst = strconv.AppendUint(dst, id, 10)
	dst = append(dst, `,"data":`...)
	dst = append(dst, data...)
	return append(dst, '}')
}
