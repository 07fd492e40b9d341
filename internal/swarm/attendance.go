package swarm

import "slices"

// Attendance says what part the players of one group took. Each is in one count, or in none while it is joining.
type Attendance struct {
	// Playing did what the scenario has them do.
	Playing int
	// Refused did not get in. Spurned did, and then the room took none of their moves.
	Refused, Spurned int
	// Watching were never given a turn, though the others' came round again. Waiting have not had one yet.
	Watching, Waiting int
}

// effort counts a player's moves, and the commands that came to nothing.
type effort struct {
	moves, rejected, ignored int
	refused                  bool
}

// movesTaken is at most 0 if the room has taken none.
func (p *Player) movesTaken() int {
	// An error may or may not be the answer to a command.
	return p.effort.moves - max(p.effort.rejected, int(p.served.errors)) - p.effort.ignored
}

// Attendance is by group, and as of now.
func (r *Room) Attendance() (groups map[string]Attendance) {
	r.Do(func([]*Player) { groups = r.attendance() })
	return groups
}

func (r *Room) attendance() map[string]Attendance {
	cameRound := r.turnsCameRound()
	groups := map[string]Attendance{}
	for _, p := range r.players {
		group := groups[p.Role.Group]
		// One move that fails may be bad luck.
		const telling = 2
		switch taken := p.movesTaken(); {
		case !p.joining.everIn && p.effort.refused:
			group.Refused++
		case !p.joining.everIn:
		case taken > 0 || !p.Role.Moves:
			group.Playing++
		case taken < 0 || p.effort.moves >= telling:
			group.Spurned++
		case len(p.Role.Actions) > 0:
			// It moves by the clock, however seldom.
			group.Playing++
		case cameRound && p.effort.moves == 0:
			group.Watching++
		default:
			group.Waiting++
		}
		groups[p.Role.Group] = group
	}
	return groups
}

// turnsCameRound reports whether most of those who have moved have done so several times.
func (r *Room) turnsCameRound() bool {
	const several = 3
	var moves []int
	for _, p := range r.players {
		if p.movesTaken() > 0 {
			moves = append(moves, p.effort.moves)
		}
	}
	slices.Sort(moves)
	return len(moves) > 0 && moves[(len(moves)-1)/2] >= several
}
