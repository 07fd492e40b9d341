package workerd

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
)

// SQL is a file of statements for a D1 database.
type SQL struct {
	// Database is the ID of its bindings.
	Database string
	// File is named in errors.
	File string
	Text string
}

func (r *Runtime) migrate(ctx context.Context) error {
	for _, migration := range r.config.Platform.Migrations {
		err := r.RunSQL(ctx, migration)
		if errors.As(err, new(refusal)) {
			return fmt.Errorf("%w; the migrations must apply in order to an empty database", err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// RunSQL runs a file in one transaction, outside every Worker. An error names the line of the statement that failed,
// and leaves the statements before it applied.
func (r *Runtime) RunSQL(ctx context.Context, file SQL) error {
	statements := splitStatements(file.Text)
	if len(statements) == 0 {
		return nil
	}
	path := "/sql?database=" + url.QueryEscape(file.Database)
	_, err := r.control(ctx, path, jsonText(statements))
	if !errors.As(err, new(refusal)) {
		return err
	}
	// D1 does not say which statement failed, so they are tried one by one.
	for _, statement := range statements {
		if _, own := r.control(ctx, path, jsonText(statement)); own != nil && own.Error() == err.Error() {
			line := 1 + strings.Count(file.Text[:statement.offset], "\n")
			return fmt.Errorf("%s:%d: D1 refused this statement: %w", file.File, line, err)
		}
	}
	return fmt.Errorf("%s: D1 refused it: %w", file.File, err)
}

type statement struct {
	SQL    string `json:"sql"`
	offset int
}

var (
	// sqlToken matches a comment, something in quotes, a word or any other character.
	sqlToken = regexp.MustCompile(`--.*|/\*(?s:.*?)(?:\*/|$)|'[^']*'|"[^"]*"|` + "`[^`]*`" + `|\[[^\]]*\]|\w+|\S`)
	trigger  = regexp.MustCompile(`(?i)^CREATE\s+(TEMP\w*\s+)?TRIGGER\b`)
	// ownTransaction matches what a dump is wrapped in. D1 refuses it, so wrangler leaves it out too.
	ownTransaction = regexp.MustCompile(`(?i)^(BEGIN|COMMIT)(\s+TRANSACTION)?$`)
)

// splitStatements follows sqlite3_complete: a semicolon ends a statement, but a trigger ends only with "; END;".
func splitStatements(text string) []statement {
	var statements []statement
	// start and end enclose the tokens of the statement so far, of which last and beforeLast are the latest.
	var start, end int
	var last, beforeLast string
	finish := func() {
		if sql := text[start:end]; sql != "" && !ownTransaction.MatchString(sql) {
			statements = append(statements, statement{SQL: sql, offset: start})
		}
		start = end
	}
	for _, span := range sqlToken.FindAllStringIndex(text, -1) {
		token := text[span[0]:span[1]]
		if strings.HasPrefix(token, "--") || strings.HasPrefix(token, "/*") {
			continue
		}
		if token == ";" && (!trigger.MatchString(text[start:end]) || beforeLast == ";" && strings.EqualFold(last, "END")) {
			finish()
			continue
		}
		if start == end {
			start = span[0]
		}
		end = span[1]
		beforeLast, last = last, token
	}
	finish()
	return statements
}
