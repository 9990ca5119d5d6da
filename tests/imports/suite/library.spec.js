const { test, expect } = require('@playwright/test');

test.describe('lending', () => {
  test('a book is lent', async ({ page }) => {
    await page.goto('/?from=test');
    await page.getByLabel('Title').fill('Emma');
    await page.getByLabel('Title').pressSequentially(' II');
    await page.locator('#second').fill('tr0ub4dor&3');
    await page.getByTestId('shelf').selectOption({ label: 'Cellar' });
    await page.getByRole('checkbox', { name: 'Signed' }).check();
    await page.locator('#cover').setInputFiles({ name: 'cover.png', mimeType: 'image/png', buffer: Buffer.from('x') });
    await page.frameLocator('#notes').getByText('Keep').click();
    await page.locator('#absent').click({ timeout: 200 }).catch(() => {});
    await page.getByRole('button', { name: 'Lend “it”' }).click();
    await expect(page.getByText('Lent: Emma')).toBeVisible();
    await page.keyboard.press('Escape');
    await page.reload();
    await page.locator('#title').dragTo(page.locator('#second'));
    await page.getByLabel('Title').hover();
  });
});
