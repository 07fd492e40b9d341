package cloudflaretest

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/validator"
)

//go:embed analytics.graphql
var schemaText string

var schema = sync.OnceValue(func() *ast.Schema {
	return gqlparser.MustLoadSchema(&ast.Source{Name: "analytics.graphql", Input: schemaText + productsSchemaText})
})

func (s *Server) serveGraphQL(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Query     string
		Variables object
	}
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		refuse(w, http.StatusBadRequest, err.Error())
		return
	}
	s.queriedAt = append(s.queriedAt, s.now())
	fault := s.nextFault("", request.Query)
	if earlier := len(s.queriedAt) - 301; earlier >= 0 && s.now().Sub(s.queriedAt[earlier]) < 5*time.Minute {
		fault = &Fault{Message: BudgetDepleted}
	}
	if s.rights.NoAnalytics {
		fault = &Fault{Message: NotAuthorized}
	}
	answer := object{"data": nil, "errors": nil}
	var err error
	switch {
	case fault == nil:
		answer["data"], err = s.execute(request.Query, request.Variables, 1)
	case fault.Status != 0 && fault.Status != http.StatusOK:
		fault.refuse(w)
		return
	case fault.NoAccounts:
		answer["data"] = object{"viewer": object{"accounts": []object{}}}
	case fault.WithData:
		answer["data"], err = s.execute(request.Query, request.Variables, 0.5)
		err = errors.Join(errors.New(fault.Message), err)
	default:
		err = errors.New(fault.Message)
	}
	if err != nil {
		answer["errors"] = []object{{"message": err.Error()}}
	}
	reply(w, http.StatusOK, answer)
}

// execute answers a query with a share of its rows.
func (s *Server) execute(query string, variables object, share float64) (object, error) {
	document, problems := gqlparser.LoadQueryWithRules(schema(), query, nil)
	if len(problems) > 0 {
		if problems[0].Rule == "FieldsOnCorrectType" {
			return nil, errors.New("unknown field: " + problems[0].Message)
		}
		return nil, problems[0]
	}
	if len(document.Operations) != 1 || len(document.Fragments) > 0 {
		return nil, errors.New("the stand-in takes one operation and no fragments")
	}
	variables, err := validator.VariableValues(schema(), document.Operations[0], variables)
	if err != nil {
		return nil, err
	}
	var resolve func(*ast.Field) (any, error)
	resolve = func(field *ast.Field) (any, error) {
		switch {
		case field.Name == "accounts":
			if filter, _ := field.ArgumentMap(variables)["filter"].(object); filter["accountTag"] != nil && filter["accountTag"] != AccountID {
				return []object{}, nil
			}
			account, err := resolveEach(field.SelectionSet, resolve)
			return []object{account}, err
		case field.ObjectDefinition.Name == "AccountSettings":
			return s.describe(field), nil
		case field.Name == "viewer" || field.Name == "settings":
			return resolveEach(field.SelectionSet, resolve)
		}
		rows, err := s.selectRows(field, field.ArgumentMap(variables))
		return rows[:int(share*float64(len(rows)))], err
	}
	return resolveEach(document.Operations[0].SelectionSet, resolve)
}

func resolveEach(selections ast.SelectionSet, resolve func(*ast.Field) (any, error)) (object, error) {
	resolved := object{}
	for _, field := range fieldsOf(selections) {
		value, err := resolve(field)
		if err != nil {
			return nil, err
		}
		resolved[field.Alias] = value
	}
	return resolved, nil
}

func fieldsOf(selections ast.SelectionSet) []*ast.Field {
	var fields []*ast.Field
	for _, selection := range selections {
		if field, ok := selection.(*ast.Field); ok {
			fields = append(fields, field)
		}
	}
	return fields
}

func (s *Server) describe(dataset *ast.Field) object {
	settings := s.settings[dataset.Name]
	all := object{
		"enabled": !settings.Disabled, "maxNumberOfFields": maxFields,
		"maxPageSize": cmp.Or(settings.StatedPageSize, settings.MaxPageSize),
		"maxDuration": int64(settings.MaxDuration.Seconds()), "notOlderThan": int64(settings.NotOlderThan.Seconds()),
	}
	var available []string
	for _, part := range schema().Types[schema().Types["account"].Fields.ForName(dataset.Name).Type.Name()].Fields {
		for _, field := range schema().Types[part.Type.Name()].Fields {
			available = append(available, part.Name+"_"+field.Name)
		}
	}
	all["availableFields"] = available
	asked := object{}
	for _, field := range fieldsOf(dataset.SelectionSet) {
		asked[field.Alias] = all[field.Name]
	}
	return asked
}
