def test_references_follow_an_alias_but_not_a_namesake(check):
    check("""
        #- billing/tax.py
        def $0rate(region): ...

        #- billing/invoice.py
        from billing.tax import «rate» as tax_rate
        due = 100 * «tax_rate»("EU")

        #- shipping.py
        def rate(parcel): ...
        cost = rate("small")
    """)
