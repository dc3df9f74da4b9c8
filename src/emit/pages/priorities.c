#include "emit/pages/priorities.h"

#include "analyze/owners.h"
#include "analyze/risk.h"

enum { RISKY_ROWS = 200, ORDER_RISK = ORDER_GAPS + 1, ORDER_OWNERS };

void risk_add_page(Site *site, const Coverage *coverage) {
    Table table = risk_table(coverage, RISKY_ROWS);
    if (table_row_count(&table) > 0) {
        Value *page = site_add_page(site, (SitePage){"risk.html", "risk.html", "Riskiest functions",
                                                     "Risk", NULL, ORDER_RISK});
        value_set(page, "table", site_table(site, &table, (SiteTableStyle){.link_column = "name"}));
        const Cell *first = table_row(&table, 0);
        Value *card = site_add_card(site, "risk-card.html", ORDER_RISK);
        value_set_text(card, "name", first[table_column(&table, "name")].text);
        value_set_real(card, "risk", first[table_column(&table, "risk")].real, 0);
        value_set_count(card, "complexity", first[table_column(&table, "complexity")].count);
    }
    table_free(&table);
}

void owners_add_page(Site *site, const Blame *blame) {
    Value *page = site_add_page(site, (SitePage){"owners.html", "owners.html", "Owners and age",
                                                 "Owners", NULL, ORDER_OWNERS});
    Table ages = ages_table(blame), authors = authors_table(blame);
    SiteTableStyle style = {.link_column = ""};
    value_set(page, "ages", site_table(site, &ages, style));
    value_set(page, "authors", site_table(site, &authors, style));
    size_t missed = table_column(&ages, "lines_missed");
    value_set_count(site_add_card(site, "owners-card.html", ORDER_OWNERS), "new_uncovered",
                    table_row(&ages, 0)[missed].count + table_row(&ages, 1)[missed].count);
    table_free(&ages);
    table_free(&authors);
}
