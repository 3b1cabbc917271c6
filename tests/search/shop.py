"""A small project with one of each kind of file."""

SHOP = '''
    #- shop/web.py
    from shop.checkout import checkout


    def handle_order_request(request):
        cart = request.cart
        return checkout(cart, request.card)

    #- shop/checkout.py
    from shop.payments import charge_card
    from shop.stock import reserve_stock


    def send_receipt(cart):
        """Mail the receipt for an order."""
        return cart.customer.mail(cart.total)


    def checkout(cart, card):
        """Turn a cart into an order."""
        reserve_stock(cart)
        charge_card(card, cart.total)
        return send_receipt(cart)

    #- shop/payments.py
    def charge_card(card, amount):
        """Take the payment for an order."""
        if amount > card.limit:
            raise ValueError(f"{card.owner} may not have more than {card.limit} of it")
        return convert(amount, card.currency)


    def convert(amount, currency):
        rate = currency.rate
        return amount / rate

    #- shop/stock.py
    import os


    def reserve_stock(cart):
        """Hold the items of an order."""
        # TODO: fix the race here; don't lock twice
        return os.path.join("reserved", cart.id)

    #- shop/sessions.py
    class Session:
        """A visitor's login."""

        def is_expired(self, now):
            return now > self.ends_at

        def renew(self, ctx):
            self.ends_at = ctx.now + ctx.cfg.lifetime

    #- shop/approval.py
    def approve(order):
        """采购订单自动审批流程"""
        return order.sql("WHERE NOT paid")

    #- native/compare.cpp
    int compare(int x) {
        return a::b <=> x;
    }

    #- tests/test_sessions.py
    from shop.sessions import Session


    class FrozenClock:
        now = 5


    def test_expired_session_is_expired():
        """An expired session is expired, and sessions that expire stay expired."""
        assert Session().is_expired(FrozenClock.now)

    #- tests/test_payments.py
    from shop.payments import charge_card


    def test_limit(card):
        assert charge_card(card, 1)

    #- docs/sessions.md
    # Expired sessions

    A session is expired after its lifetime. Expired sessions are deleted.

    #- examples/sessions.py
    def expired_session():
        return "expired session"

    #- vendor/web/sessions.py
    def is_session_expired(session):
        return session.expired

    #- locale/de/shop.po
    msgid "Your session has expired"
    msgstr "Ihre Sitzung ist abgelaufen"
'''
