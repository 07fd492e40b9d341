package scenarios

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/roomscope/roomscope/internal/format"
)

// Crowd is how a bench room's players differ from ideal ones.
type Crowd struct {
	JoinRate JoinRate `json:"joinRate,omitempty"`
	Groups   []Group  `json:"groups,omitempty"`
}

// Group is some of a room's players, whose results are given apart. It has Seats
// or a Share; with neither it takes the players that the other groups leave.
type Group struct {
	Name  string `json:"name"`
	Seats int    `json:"seats,omitempty"`
	Share Share  `json:"share,omitempty"`
	Link  *Link  `json:"link,omitempty"`
	// Version is that of the Tickflare protocol, 1 to 3.
	Version int `json:"version,omitempty"`
	// Binary and Deflate replace the room's own settings.
	Binary  *bool `json:"binary,omitempty"`
	Deflate *bool `json:"deflate,omitempty"`
	// Churn is how long a player stays, on average, before leaving and joining again.
	Churn Duration `json:"churn,omitempty"`
}

// Link is a bad network.
type Link struct {
	// Delay is added in each direction, and up to Jitter more.
	Delay  Duration `json:"delay,omitempty"`
	Jitter Duration `json:"jitter,omitempty"`
	// Bandwidth caps what the player receives.
	Bandwidth Bandwidth `json:"bandwidth,omitempty"`
	// ReadEvery makes a slow reader.
	ReadEvery Duration `json:"readEvery,omitempty"`
	// DropEvery cuts the connection, after which the player reconnects.
	DropEvery Duration `json:"dropEvery,omitempty"`
}

// OtherPlayers names the players who are in none of the groups.
const OtherPlayers = "others"

// ReadCrowd reads a crowd from JSON text, or from the JSON or YAML file that source names.
func ReadCrowd(source string) (crowd Crowd, err error) {
	document, err := textOrFile("--crowd", source)
	if err != nil {
		return crowd, err
	}
	if err := document.Decode(&crowd); err != nil {
		return crowd, err
	}
	err = cmp.Or(checkSizesWritten(document, "", crowd.Groups), checkGroups(crowd.Groups, MaxPlayersInRoom))
	return crowd, place(document, err)
}

func checkGroups(groups []Group, players int) error {
	const mostGroups = 20
	if len(groups) > mostGroups {
		return invalid("groups", "has %d entries; the limit is %d", len(groups), mostGroups)
	}
	var open int
	var share Share
	for i, group := range groups {
		share += group.Share
		if group.takesTheRest() {
			open++
		}
		sameName := func(earlier Group) bool { return earlier.Name == group.Name }
		err := group.check()
		switch {
		case err != nil:
		case group.Name == OtherPlayers || slices.ContainsFunc(groups[:i], sameName):
			err = invalid("name", "%q is taken", group.Name)
		case FewestPlayers(groups[:i+1]) > players:
			err = invalid("seats",
				"come to %d with the group %q, and a room has %s; give it more players, or fewer seats",
				FewestPlayers(groups[:i+1]), group.Name, format.Plural(players, "player"))
		case share > 1.000001:
			err = invalid("share", "brings the groups to more than 100%%")
		case open > 1:
			err = invalid("seats", "or share is needed: only one group can take the remaining players")
		}
		if err != nil {
			return under(fmt.Sprint("groups.", i), err)
		}
	}
	if i := slices.IndexFunc(groups, Group.takesTheRest); i >= 0 && share > 0.999999 {
		return invalid(fmt.Sprint("groups.", i, ".name"),
			"%q takes the remaining players, and the shares leave none; give it seats or a share", groups[i].Name)
	}
	return nil
}

func (g Group) takesTheRest() bool { return g.Seats == 0 && g.Share == 0 }

func (g Group) check() error {
	switch {
	case g.Name == "":
		return invalid("name", "is missing")
	case g.Seats != 0 && g.Share != 0:
		return invalid("share", "does not go with seats; keep one")
	case g.Churn != 0 && g.Churn.Seconds() < 1:
		return invalid("churn", "must be 1s or more")
	case g.Link != nil && g.Link.DropEvery != 0 && g.Link.DropEvery.Seconds() < 1:
		return invalid("link.dropEvery", "must be 1s or more")
	case g.Link != nil && (g.Link.Delay+g.Link.Jitter+g.Link.ReadEvery).Seconds() > 20:
		return invalid("link", "holds bytes back for more than the limit of 20s")
	case g.Version < 0 || g.Version > 3:
		return within("version", float64(g.Version), 1, 3)
	}
	return within("seats", float64(g.Seats), 0, MaxPlayersInRoom)
}
