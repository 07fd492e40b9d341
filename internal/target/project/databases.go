package project

import (
	"cmp"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/input/textfile"
	"github.com/roomscope/roomscope/internal/target/workerd"
)

const maxMigrationBytes = 32 << 20

type database struct {
	Binding           string
	ID                string `json:"database_id" toml:"database_id"`
	Name              string `json:"database_name" toml:"database_name"`
	MigrationsDir     string `json:"migrations_dir" toml:"migrations_dir"`
	MigrationsPattern string `json:"migrations_pattern" toml:"migrations_pattern"`
}

func (p *Project) addDatabases(c *config) error {
	for _, database := range c.Databases {
		if database.Binding == "" {
			return c.errorAt("d1_databases", "each of d1_databases needs a binding")
		}
		id := cmp.Or(database.ID, database.Name, database.Binding)
		p.simulate(workerd.Binding{Name: database.Binding, Kind: workerd.D1, ID: id})
		applied, err := p.addMigrations(c, database, id)
		if err != nil {
			return err
		}
		p.noteStandIn("D1 %s (%s)", database.Binding, format.Plural(applied, "migration"))
	}
	return nil
}

// addMigrations returns how many the database has. Like wrangler it knows a migration by its path within
// migrations_dir, so a database that is bound twice gets each once.
func (p *Project) addMigrations(c *config, database database, id string) (int, error) {
	folder := c.migrationsFolder(cmp.Or(database.MigrationsDir, "migrations"))
	names, err := migrationNames(folder, database)
	if err != nil {
		return 0, c.errorAt("migrations_pattern", "migrations_pattern is no pattern; write one such as migrations/*/*.sql")
	}
	if len(names) == 0 && database.MigrationsDir != "" {
		p.warn("the D1 database %s has no migrations in %s, so it starts empty", database.Binding, folder)
	}
	if p.migrated == nil {
		p.migrated = map[string][]string{}
	}
	for _, name := range names {
		if slices.Contains(p.migrated[id], name) {
			continue
		}
		path := filepath.Join(folder, name)
		text, err := textfile.Read(path, maxMigrationBytes)
		if err != nil {
			return 0, err
		}
		p.migrated[id] = append(p.migrated[id], name)
		platform := p.platform()
		platform.Migrations = append(platform.Migrations, workerd.SQL{Database: id, File: path, Text: string(text)})
	}
	return len(p.migrated[id]), nil
}

// migrationsFolder resolves migrations_dir. A build may copy it into its own config as it stands in the user's.
func (c *config) migrationsFolder(dir string) string {
	folder := c.file(dir)
	if _, err := os.Stat(folder); err != nil && c.redirected {
		return resolve(c.root, dir)
	}
	return folder
}

// migrationNames returns paths within folder, in wrangler's order: by leading number, and then by name.
func migrationNames(folder string, database database) ([]string, error) {
	// Drizzle gives each migration a folder of its own.
	patterns := []string{"*.sql", "*/migration.sql"}
	if database.MigrationsPattern != "" {
		pattern, err := filepath.Rel(cmp.Or(database.MigrationsDir, "migrations"), database.MigrationsPattern)
		if err != nil {
			return nil, err
		}
		patterns = []string{filepath.ToSlash(pattern)}
	}
	for _, pattern := range patterns {
		names, err := doublestar.Glob(os.DirFS(folder), pattern, doublestar.WithFilesOnly())
		if len(names) > 0 || err != nil {
			slices.SortFunc(names, func(a, b string) int {
				return cmp.Or(cmp.Compare(leadingNumber(a), leadingNumber(b)), strings.Compare(a, b))
			})
			return names, err
		}
	}
	return nil, nil
}

var leadingDigits = regexp.MustCompile(`^\d+`)

// leadingNumber puts a name without one last.
func leadingNumber(name string) float64 {
	number, err := strconv.ParseFloat(leadingDigits.FindString(name), 64)
	if err != nil {
		return math.Inf(1)
	}
	return number
}
