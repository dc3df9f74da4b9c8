#include "emit/pages/risk.h"

#include "analyze/risk.h"

enum { RISKY_ROWS = 200, ORDER_RISK = ORDER_GAPS + 1 };

void risk_add_page(Site *site, const Coverage *coverage, Workers workers) {
    Table table = risk_table(coverage, RISKY_ROWS, workers);
    if (table_row_count(&table) > 0) {
        Value *page = site_add_page(site, (SitePage){"risk.html", "risk.html", "Riskiest functions",
                                                     "Risk", NULL, ORDER_RISK});
        value_set(page, "table", site_table(site, &table, (SiteTableStyle){.link_column = "name"}));
        const Cell *first = table_row(&table, 0);
        Value *card = site_add_card(site, "risk-card.html", ORDER_RISK);
        value_set_text(card, "name", first[table_column(&table, "name")].text);
        value_set_text(card, "file", first[table_column(&table, "file")].text);
        value_set_real(card, "risk", first[table_column(&table, "risk")].real, 0);
        value_set_count(card, "complexity", first[table_column(&table, "complexity")].count);
    }
    table_free(&table);
}
