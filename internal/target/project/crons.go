package project

import "github.com/roomscope/roomscope/internal/target/workerd"

type triggers struct{ Crons []string }

// addCrons only warns of a schedule that cannot be read, since the game can be played without it.
func (p *Project) addCrons(c *config) {
	platform := p.platform()
	for _, schedule := range c.Triggers.Crons {
		cron, err := workerd.ParseCron(p.worker.Name, schedule)
		if err != nil {
			p.warn("%v", c.errorAt(schedule, "the cron %q will not fire, as %v; "+
				"write its minute, hour, day, month and weekday, where Sunday is 1 or SUN", schedule, err))
		}
		platform.Crons = append(platform.Crons, cron)
	}
}
