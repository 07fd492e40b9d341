package deploy

// Closes is how many of a room's incoming messages may be the closes of so many connections.
// Cloudflare counts a close as a message, but only on a hibernatable socket.
func (c Count) Closes(connections int) float64 {
	var hibernated float64
	for _, object := range c.Objects {
		hibernated += object.total.HibernatedMessages
	}
	return min(hibernated, float64(connections))
}
